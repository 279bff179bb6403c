"""What the wording of one game shares: names, templates, and what each variable is called now."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterator, Mapping

import attrs

from rulespec.english import grammar, lexicon, marks
from rulespec.english.names import Names, bare
from rulespec.english.nesting import Nesting
from rulespec.english.parts import Phrase, is_adjective, short
from rulespec.english.phrasebook import Phrasebook
from rulespec.english.placement import Placement
from rulespec_compiler.model import types
from rulespec_compiler.model.expressions import Constant, Expr, Local, Variable
from rulespec_compiler.model.rules import Define, Rules
from rulespec_compiler.model.world import Named


class Voice:
    """`host` is the declaration being worded. `stands_for` holds the arguments of inlined rules.

    `being_set` is a track whose new value is being worded from its old one.
    """

    def __init__(self, rules: Rules, phrasebook: Phrasebook, apart: Collection[str] = ()) -> None:
        self.rules = rules
        self.world = rules.world
        self.names = Names(rules, phrasebook.plurals)
        self.survey = Placement(rules, apart)
        self.nesting = Nesting(self.survey)
        self.say = phrasebook.say

        self.host: Named | None = None
        self.in_example = False
        self.being_set: Named | None = None

        self.stands_for: dict[Variable, Expr] = dict(self.survey.always_you)
        self._called: dict[Variable, Phrase] = {}

    @contextlib.contextmanager
    def about(self, host: Named | None, in_example: bool = False) -> Iterator[None]:
        before = self.host, self.in_example
        self.host, self.in_example = host, in_example
        try:
            yield
        finally:
            self.host, self.in_example = before

    @contextlib.contextmanager
    def calling(self, called: Mapping[Variable, Phrase]) -> Iterator[None]:
        """Uses these phrases for a while. A pronoun is taken from whatever had it before."""
        before = self._called
        pronouns = {phrase.owning for phrase in called.values() if phrase.is_pronoun}
        if any(phrase.as_subject in ("it", "they") and phrase.root for phrase in called.values()):
            pronouns |= {"its"} if any(not self.is_player(name.type) for name in called) else set()
        self._called = {
            variable: self._without_pronoun(phrase) if phrase.owning in pronouns else phrase
            for variable, phrase in before.items()
        } | dict(called)
        try:
            yield
        finally:
            self._called = before

    def _without_pronoun(self, phrase: Phrase) -> Phrase:
        if phrase.root is None or phrase.tail or not phrase.is_pronoun:
            return phrase
        named = self.that(phrase.root)
        return named if phrase.as_subject else short(phrase.text)

    @contextlib.contextmanager
    def substituting(self, arguments: Mapping[Variable, Expr]) -> Iterator[None]:
        before = self.stands_for
        self.stands_for = before | dict(arguments)
        try:
            yield
        finally:
            self.stands_for = before

    def called(self, variable: Variable) -> Phrase:
        return self._called.get(variable) or self.that(variable)

    def is_player(self, type_: types.Type) -> bool:
        item = type_.item if isinstance(type_, types.Many) else type_
        players = self.world.player_type.ids
        return isinstance(item, types.Thing) and bool(item.ids) and item.ids <= players

    def noun_for(self, type_: types.Type) -> str:
        """The word for one value of the type, or for one item of it."""
        match type_:
            case types.Many(item=item):
                return self.noun_for(item)
            case types.Thing(ids=ids) | types.Amount(sorts=ids):
                alone = len(ids) == 1 and min(ids) in self.world.sorts
                return self.names.sort(min(ids)) if alone else self.names.noun(ids)
            case types.Place():
                return self.say("noun.place")
            case types.Number(kind=str(kind)) if not grammar.is_mass(grammar.kind_words(kind)):
                return grammar.kind_words(kind)
            case types.Number(kind=kind):
                return self.say("noun.amount" if kind else "noun.number")
        return self.say("noun.answer")

    def noun_of(self, variable: Variable) -> str:
        if variable.kind and (
            money := self.survey.currencies.get(min(variable.kind.ids, default=0))
        ):
            return grammar.kind_words(money)
        if variable.kind and not variable.kind.range:
            return self.names.kind(variable.kind)
        return self.noun_for(variable.type)

    def letter(self, variable: Variable) -> str | None:
        """ "N", for a number whose name is no noun, or that a phrase counts things with."""
        if not isinstance(variable.type, types.Number) or variable.type.kind:
            return None
        if len(variable.name) == 1:
            return variable.name.upper()
        return "N" if variable in self.survey.figures else None

    def own_name(self, variable: Variable) -> str | None:
        """What the author calls it, unless that is just the word for its kind."""
        name, noun = grammar.words(variable.name), self.noun_of(variable)
        if letter := self.letter(variable):
            return f"{self.say('noun.number')} {letter}"
        if variable in self.survey.pairs:
            return f"{self.survey.pairs[variable]} {noun}"
        if variable.kind or name in (noun, self.names.plural(noun), "card", "cards"):
            return None
        if isinstance(variable.type, types.Number):
            if name.startswith("per "):
                return f"{noun} {name}"
            if grammar.is_plural(name):
                return self.say("number.of", things=name)
        if name == "amount" and isinstance(variable.type, types.Amount):
            return name if len(variable.type.sorts) == 1 else None
        if name in lexicon.NO_NOUNS:
            return f"“{name}” {noun}"
        if not is_adjective(name):
            return name
        if isinstance(variable.type, types.Amount | types.Number):
            return f"{name} {self.say('noun.amount')}"
        noun = self.names.plural(noun) if isinstance(variable.type, types.Many) else noun
        return f"{noun} {name}" if name in lexicon.AFTER_A_NOUN else f"{name} {noun}"

    def is_single(self, variable: Variable) -> bool:
        """Whether it is a choice of several whose count is 1."""
        choice = self.survey.choices.get(variable)
        count = choice and choice.count and bare(choice.count)
        if isinstance(count, Local) and count.variable in self.stands_for:
            count = bare(self.stands_for[count.variable])
        return isinstance(count, Constant) and count.value == 1

    def that(self, variable: Variable) -> Phrase:
        """A later mention: "that lure", "those tiles", "the rival"."""
        if letter := self.letter(variable):
            return Phrase(letter)
        noun, own = self.noun_of(variable), self.own_name(variable)
        if own:
            phrase = short(self.say("mention.the", noun=own), grammar.is_plural(own))
            return attrs.evolve(phrase, held=(None, own)) if phrase.plural else phrase
        if self.is_single(variable) and self.survey.choices[variable].how_many == "up to":
            return Phrase(self.say("mention.if_any", noun=noun))
        if isinstance(variable.type, types.Many | types.Amount) and not self.is_single(variable):
            return Phrase(self.say("mention.those", nouns=self.names.plural(noun)), plural=True)
        return short(self.say("mention.that", noun=noun))

    def pronoun(self, variable: Variable, plural: bool = False) -> Phrase:
        """For use inside the clause that narrows the variable down."""
        if self.is_player(variable.type) and not plural:
            return Phrase(
                self.that(variable).text, False, "their", True, variable, "", "that player"
            )
        text, owning, subject = ("them", "their", "they") if plural else ("it", "its", "it")
        return Phrase(text, plural, owning, True, variable, "", subject)

    def topic(self, variable: Variable) -> Phrase:
        """For the thing that a definition is about."""
        if self.is_player(variable.type):
            return Phrase("them", True, "their", True, variable, "", "they")
        noun = self.noun_of(variable)
        nodes = self.survey.nodes.get(self.host, ()) if self.host else ()
        others = (node.variable for node in nodes if isinstance(node, Local))
        has_a_twin = any(one is not variable and self.noun_of(one) == noun for one in others)
        text = self.say("mention.this" if has_a_twin else "mention.the", noun=noun)
        parameters = self.host.parameters if isinstance(self.host, Define) else ()
        if any(isinstance(p.type, types.Thing) and not self.is_player(p.type) for p in parameters):
            return short(text)  # "Its" could as well be the parameter's.
        return Phrase(text, False, "its", True, variable)

    def the(self, noun: str) -> str:
        return grammar.the(noun, marks.plain(noun))

    def link(self, named: Named, text: str) -> str:
        """The words, as a reference to the declaration if that has a passage of its own."""
        if named is self.host or not self.survey.is_explained(named):
            return text
        return marks.reference(text, self.survey.key(named))

    def term(self, named: Named, text: str) -> str:
        return marks.term(text, self.survey.key(named))

    def label(self, named: Named) -> str:
        return marks.clean(self.names.label(named))
