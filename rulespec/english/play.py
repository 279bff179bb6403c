"""English for a game in play: takes values, moves and decisions, gives plain words.

The sentences are the templates in `play.toml`, or those that replace them in a game's own
`phrases.toml`. The log is worded in `log`.
"""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from rulespec.english import grammar
from rulespec.english.facts import CardAt, Decided, Fact, Public
from rulespec.english.names import Names, bare, currencies, written
from rulespec.english.phrasebook import Phrasebook
from rulespec_compiler.core import program as graph
from rulespec_compiler.core.expressions import Reason
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import statements, types
from rulespec_compiler.model.rules import Routine, Rules
from rulespec_compiler.model.walk import find

if TYPE_CHECKING:
    from rulespec.english.wording import English
    from rulespec_compiler.diagnostics import Span


class PlayWords:
    """A `seat` counts from 0, and is the reader: that player is "you"."""

    def __init__(self, rules: Rules, folder: Path | None = None) -> None:
        self.rules = rules
        self.world = rules.world
        self._folder = folder
        self._phrasebook = Phrasebook(folder)
        self.names = Names(rules, self._phrasebook.plurals)

    def phrase(self, key: str, /, **parts: object) -> str:
        return self._phrasebook.say(f"play.{key}", **parts)

    def sentence(self, key: str, /, **parts: object) -> str:
        # A name such as "Scat!" ends a sentence by itself.
        said = grammar.capital(self.phrase(key, **parts))
        return said[:-1] if said.endswith(("!.", "?.")) else said

    @functools.cached_property
    def _clashes(self) -> frozenset[int]:
        """The things whose label another of their kind has too."""
        faces = [thing for thing in self.world.things[1:] if thing.face == thing.id]
        labels = {thing.id: (thing.kind, self.names.thing(thing.id)) for thing in faces}
        counts = Counter(labels.values())
        return frozenset(id_ for id_, label in labels.items() if counts[label] > 1)

    @functools.cached_property
    def english(self) -> English:
        from rulespec.english.wording import English

        return English(self.rules, self._folder)

    @functools.cached_property
    def _bodies(self) -> tuple[statements.Block, ...]:
        return tuple(routine.body for routine in self.rules.routines.values())

    @functools.cached_property
    def optional(self) -> dict[Span, statements.Decide]:
        """Each `may`, by where it is written."""
        return {line.span: line for line in find(self._bodies, statements.Decide) if line.may}

    @functools.cached_property
    def listed_cases(self) -> frozenset[Span]:
        """The cases that the rulebook calls by name: one test and its `otherwise` have none."""
        lists = (line.cases for line in find(self._bodies, statements.Cases))
        named = (cases for cases in lists if cases[2:] or (cases[1:] and cases[1].guard))
        return frozenset(case.span for cases in named for case in cases)

    @functools.cached_property
    def currencies(self) -> dict[int, str]:
        """The kind of number that counts each sort of money."""
        has_units = any(kind.range and written(kind) for kind in self.world.kinds.values())
        return currencies(self.world, find(self._bodies, ex.Convert)) if has_units else {}

    def refusal(self, reason: Reason) -> str:
        return self.english.refusal(reason)

    def label(self, id_: int, seat: int | None = None) -> str:
        """A thing's label, which no other of its kind has."""
        thing, label = self.world.things[id_], self.names.thing(id_, seat)
        return f"{label} ({thing.name})" if thing.face in self._clashes else label

    def spot(self, place: int, seat: int | None) -> str:
        """A place that is named for its contents is just its owner: "room S1", not its cats."""
        family, owner = self.world.family_of.get(place), self.world.things[place].owner
        if family and owner and owner not in self.world.player_ids:
            many = self.names.plural(self.names.noun(family.cards | family.sorts))
            if f" {many}".endswith(f" {self.names.label(family)}"):
                return self.names.the(owner, seat)
        return self.names.place(place, seat)

    def card(self, card: CardAt, seat: int | None = None, located: bool = True) -> str:
        family = self.world.family_of[card.place]
        name = self.label(card.face) if card.face else self.unseen(card.place, 1)
        place = self.spot(card.place, seat)
        if not located:
            return name
        if card.position is None:
            return self.phrase("in_place", card=name, place=place)
        key = "at_position" if family.ordered else "of_several"
        return self.phrase(key, card=name, position=grammar.ordinal(card.position + 1), place=place)

    def unseen(self, place: int, count: int) -> str:
        noun = self.names.noun(self.world.family_of[place].cards)
        if count == 1:
            return self.phrase("unseen", noun=noun)
        return self.phrase("several_unseen", count=count, nouns=self.names.plural(noun))

    def value(
        self, value: Public, type_: types.Type, seat: int | None = None, precise: bool = False
    ) -> str:
        """With `precise`, a seen card with copies is told with where it lies."""
        item = type_.item if isinstance(type_, types.Many) else type_
        if isinstance(value, CardAt):
            return self.card(value, seat, located=precise or not value.face)
        if isinstance(value, int):
            is_thing = isinstance(item, types.Thing | types.Place)
            return self.label(value, seat) if is_thing else self.names.value(value, item, seat)
        sorts = [one for one in value if isinstance(one, int) and one in self.world.sorts]
        is_amount = isinstance(item, types.Thing) and sorts and len(sorts) == len(value)
        if is_amount and not any(self.world.things[sort].owner for sort in sorts):
            return self.names.amount(Counter(sorts))
        return grammar.listed(self.value(one, item, seat, precise) for one in value) or "none"

    def type_of(self, shown: graph.Shown) -> types.Type:
        """A number that is chosen up to what a purse holds is money."""
        type_, source = shown.value.type, shown.line and bare(shown.line.binding.source)
        if not (isinstance(type_, types.Number) and isinstance(source, ex.Range)) or type_.kind:
            return type_
        purse = bare(source.high).type
        families = self.world.families_of(purse.ids) if isinstance(purse, types.Place) else []
        sorts = {sort for family in families for sort in family.sorts}
        unit = self.currencies.get(min(sorts)) if len(sorts) == 1 else None
        return attrs.evolve(type_, kind=unit)

    # ---- Moves and prompts

    def move(
        self,
        option: graph.Option,
        values: Sequence[Public],
        seat: int | None = None,
        precise: bool = False,
        ordinal: int = 0,
    ) -> str:
        """ "play a lure: green 3, purple" """
        words = {
            shown.variable: self.value(value, self.type_of(shown), seat, precise)
            for shown, value in zip(option.shown, values, strict=True)
        }
        routine = option.routine
        if option.kind in ("choice", "add") or (option.kind == "done" and words):
            chosen = grammar.listed(grammar.words(variable.name) for variable in words)
            title = self.phrase(option.kind, name=chosen or grammar.words(option.name))
        elif option.kind == "action" and routine and routine.name == option.name:
            given = routine.parameters if all(one in words for one in routine.parameters) else ()
            title = self.names.routine(routine, [words.pop(one) for one in given])
        else:
            title = grammar.words(option.name)
        text = self.phrase("move", title=title, values=", ".join(words.values()))
        if ordinal:
            return self.phrase("alike", move=text, position=grammar.ordinal(ordinal + 1))
        return text

    def prompt(self, decision: graph.Decision, player: int) -> str:
        who, line = self.names.player(player), decision.line
        if isinstance(line, statements.Choose):
            what = grammar.words(decision.name)
            is_thing = isinstance(line.variable.type, types.Thing) and line.variable.kind
            what = grammar.a(what) if is_thing else f"the {what}"
            return self.sentence("must_choose", who=who, what=what)
        routine, mood = line.call.routine, "may" if line.may else "must"
        what = self.names.label(routine)
        is_command = routine.role != "menu" or grammar.is_command(what)
        return self.sentence(mood if is_command else f"{mood}_pick", who=who, what=what)

    def asker(self, decision: graph.Decision) -> Routine | None:
        """The action, built up in steps, that this decision is another player's answer to."""
        line = decision.line
        if not (isinstance(line, statements.Choose) and line.player):
            return None
        actions = (routine for routine in self.rules.routines.values() if routine.in_steps)
        return next((one for one in actions if line in find(one.body, statements.Choose)), None)

    def with_offer(self, prompt: str, action: Routine, facts: Sequence[Fact]) -> str:
        """The prompt, and all that was chosen in the latest use of the action."""
        steps: list[str] = []
        for fact in reversed(facts):
            if not isinstance(fact, Decided) or fact.option.routine is not action:
                continue
            if fact.option.kind == "action":
                said = "; ".join([self.move(fact.option, fact.values), *reversed(steps)])
                who = self.names.player(fact.player)
                return self.sentence("answer_to", prompt=prompt, who=who, steps=said)
            if fact.option.kind in ("choice", "done"):
                for shown, value in zip(fact.option.shown, fact.values, strict=True):
                    name, words = shown.variable.name, self.value(value, self.type_of(shown))
                    steps.append(self.phrase("step", name=grammar.words(name), value=words))
        return prompt
