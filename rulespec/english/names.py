"""Plain names for what a game has: things, kinds, places, tracks, routines and values.

Checked rules go in and plain strings come out, with no markup and no capital added. Seats count
from 0 here and from 1 in the words. Naming a card says which it is, so the caller decides who may
be told.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from rulespec.english import grammar, lexicon
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import types
from rulespec_compiler.model.notes import Written
from rulespec_compiler.model.rules import Define, Routine, Rules, Setting, Table, Track
from rulespec_compiler.model.world import Grid, Kind, Named, PlaceFamily, Thing, World


def written(named: Named) -> Written | None:
    """The author's phrase for the name itself."""
    phrases = (note for note in named.notes if isinstance(note, Written) and note.value is None)
    return next(phrases, None)


def written_for(named: Named, value: types.Value | str) -> Written | None:
    """The author's phrase for one value of the name, or for one of a grid's words."""
    for note in named.notes:
        if isinstance(note, Written) and note.value is not None:
            given = bare(note.value) if isinstance(note.value, ex.Node) else note.value
            if (given.value if isinstance(given, ex.Constant) else given) == value:
                return note
    return None


def bare(expr: ex.Expr) -> ex.Expr:
    """The expression as its author wrote it, without the readings left unsaid."""
    while isinstance(expr, ex.Convert | ex.Raised):
        expr = expr.operand if isinstance(expr, ex.Convert) else expr.base
    return expr


def fixed_words(phrase: Written | None) -> str | None:
    """The phrase, if it has no holes."""
    if phrase is None or not all(isinstance(part, str) for part in phrase.parts):
        return None
    return "".join(map(str, phrase.parts))


def currencies(world: World, nodes: Iterable[object]) -> dict[int, str]:
    """The sorts of piece that these lines count with a kind of number that has a phrase."""
    found = {}
    for node in nodes:
        match node:
            case ex.Convert(
                "amount", ex.Node(type=types.Number(kind=str(kind))), type=types.Amount(sorts)
            ) if len(sorts) == 1 and written(world.kinds[kind]):
                found[min(sorts)] = kind
    return found


def column_letter(column: int) -> str:
    """Columns are lettered as in a spreadsheet."""
    before, last = divmod(column - 1, 26)
    return (column_letter(before) if before else "") + chr(ord("A") + last)


class Names:
    """`plurals` gives the plural of any noun that the built-in grammar gets wrong."""

    def __init__(self, rules: Rules, plurals: Mapping[str, str] | None = None) -> None:
        self.rules = rules
        self.world = rules.world
        self._plurals = plurals or {}

    # ---- Kinds

    def kind(self, kind: Kind) -> str:
        """ "cat house" """
        grid = self.grid_of(kind)
        if grid and (own := fixed_words(written_for(grid, kind.name.lower()))):
            return own
        return fixed_words(written(kind)) or grammar.kind_words(kind.name)

    def kinds(self, kind: Kind) -> str:
        """ "cat houses" """
        return self.plural(self.kind(kind))

    def a_kind(self, kind: Kind) -> str:
        """ "an event" """
        return grammar.a(self.kind(kind))

    def plural(self, noun: str) -> str:
        return self._plurals.get(noun) or grammar.plural(noun)

    def counted(self, count: int, noun: str) -> str:
        """ "1 lure", "2 lures", "3 food" """
        return f"{grammar.digits(count)} {noun if count == 1 else self.plural(noun)}"

    def noun(self, ids: Iterable[int]) -> str:
        """The one word for any of these things: "lure", or "card" for cards of several kinds."""
        wanted = frozenset(ids)
        kinds = self.world.kinds_of(wanted)
        if len(kinds) == 1:
            return self.kind(kinds[0])
        wider = [kind for kind in self.world.kinds.values() if wanted <= set(kind.ids)]
        if wanted and wider:
            return self.kind(min(wider, key=lambda kind: len(kind.ids)))
        families = {kind.family for kind in kinds}
        taken = {self.kind(kind) for kind in self.world.kinds.values()}
        if families in ({"card"}, {"piece"}) and not families & taken:
            return families.pop()
        return "place" if wanted and not kinds else "item"

    def grid_of(self, kind: Kind | None) -> Grid | None:
        """The grid that has this kind as its cells, rows, columns or edges."""
        for grid in self.world.grids:
            if kind and kind in (grid.cells, grid.rows, grid.columns, grid.edges):
                return grid
        return None

    # ---- Things

    def player(self, id_: int, seat: int | None = None) -> str:
        return "you" if seat is not None and id_ == seat + 1 else f"player {id_}"

    def thing(self, id_: int, seat: int | None = None) -> str:
        """A label with no article: "player 2", "blue 4", "pink cube", "Tuna Terrace", "B3"."""
        thing = self.world.things[id_]
        if id_ in self.world.player_ids:
            return self.player(id_, seat)
        if id_ in self.world.family_of:
            return self.place(id_, seat)
        if thing.kind is None:
            return "none"
        if own := fixed_words(written_for(thing.kind, thing.face)):
            return own
        if id_ in self.world.sorts:
            whose = f"{grammar.possessive(self.thing(thing.owner, seat))} " if thing.owner else ""
            return whose + self.sort(id_)
        if grid := self.grid_of(thing.kind):
            return self._on_a_grid(thing, grid)
        if id_ in self.rules.effects:
            return self._effect(id_)
        if thing.title:
            return thing.title
        if thing.parts:
            return self._combination(thing.parts, thing.kind)
        name = grammar.words(thing.name)
        if re.fullmatch(r"[a-z]\d+", name):
            return name.upper()
        return name.replace(" ", "-") if thing.kind.name == "Direction" else name

    def the(self, id_: int, seat: int | None = None) -> str:
        """A thing in running prose: "the green toy", "the 2 of clubs", "tile T04", "you"."""
        thing, label = self.world.things[id_], self.thing(id_, seat)
        if thing.kind is None or thing.owner or id_ in self.world.player_ids:
            return label
        noun = self.kind(thing.kind)
        if grid := self.grid_of(thing.kind):
            return f"the {label}" if thing.kind is grid.edges else label
        if id_ in self.world.sorts:
            return f"the {label}" if thing.count == 1 else grammar.a(label)
        if label[:1].isupper() and label[-1:].isdigit() and " " not in label:
            return f"{noun} {label}"
        if id_ not in self.world.cards and label[-2:-1] == " " and label[-1].isalpha():
            return label  # "Store a" is a name already.
        if thing.kind.in_a_loop and label.islower():
            return f"the {label} {noun}"
        if id_ not in self.world.cards and self._is_a_site(thing.kind, label):
            return f"the {label}"
        if id_ not in self.world.cards or label[:1].isupper():
            return label
        return f"the {label} {noun}" if label in lexicon.ADJECTIVES else f"the {label}"

    def _is_a_site(self, kind: Kind, label: str) -> bool:
        """Whether it is somewhere that things lie, like "oven", and no suit or colour."""
        is_noun = label.islower() and not (grammar.is_plural(label) or label in lexicon.ADJECTIVES)
        return is_noun and any(
            one.subject and one.subject.kind is kind for one in self.world.families
        )

    def card_noun(self, label: str) -> str:
        """A card's label as a noun that can be counted: "guard", "Penny Bun card"."""
        is_noun = label.islower() and label[-1].isalpha() and not grammar.is_plural(label)
        return label if is_noun and label not in lexicon.ADJECTIVES else f"{label} card"

    def copies(self, label: str, count: int) -> str:
        """ "a guard", "3 guards", "a Penny Bun", "3 Penny Bun cards", "two 7s" """
        if count != 1 and label[:1].isdigit():
            many = f"{label}s" if label.isdigit() else self.plural(self.card_noun(label))
            return f"{grammar.small(count)} {many}" if count <= 10 else f"{count} of the {many}"
        if count != 1:
            return self.counted(count, self.card_noun(label))
        one = self.card_noun(label) if label.islower() else label
        return f"{grammar.article(one)} {one}"

    def sort(self, id_: int) -> str:
        """The noun for one piece of a sort, whoever owns it: "pink cube", "food", "house"."""
        thing = self.world.things[id_]
        assert thing.kind
        noun, name = self.kind(thing.kind), grammar.words(thing.name)
        if own := fixed_words(written_for(thing.kind, id_)):
            return own
        if thing.owner or name.lower() == grammar.kind_words(thing.kind.name):
            return noun
        return f"{name} {noun}" if name in lexicon.ADJECTIVES else name

    def colour(self, id_: int) -> str:
        """A sort without the noun that its kind adds: "pink" for a pink cube."""
        name = grammar.words(self.world.things[id_].name)
        return name if self.sort(id_).startswith(f"{name} ") else self.thing(id_)

    def _on_a_grid(self, thing: Thing, grid: Grid) -> str:
        assert thing.kind
        if thing.kind is grid.rows:
            return f"{self.kind(grid.rows)} {grid.rows.ids.index(thing.id) + 1}"
        if thing.kind is grid.columns:
            return (
                f"{self.kind(grid.columns)} {column_letter(grid.columns.ids.index(thing.id) + 1)}"
            )
        cell = f"{column_letter(thing.parts[0])}{thing.parts[1]}"
        cell = f"{self.label(grid)} {cell}" if self.world.grids[1:] else cell
        if thing.kind is grid.cells:
            return cell
        return f"{self.kind(thing.kind)} {self.thing(thing.parts[2])} of {cell}"

    def _combination(self, parts: tuple[int, ...], kind: Kind) -> str:
        pairs = zip(parts, kind.fields, strict=False)
        labels = [self.value(part, field.type) for part, field in pairs]
        suits = [label for label in labels if grammar.is_plural(label)]
        if len(labels) == 2 and len(suits) == 1:
            labels.remove(suits[0])
            return f"{labels[0]} of {suits[0]}"
        return " ".join(labels)

    def _effect(self, id_: int) -> str:
        call = self.rules.effects[id_]
        given = [bare(argument) for argument in call.arguments]
        values = [
            self.value(argument.value, parameter.type)
            for argument, parameter in zip(given, call.routine.parameters, strict=False)
            if isinstance(argument, ex.Constant)
        ]
        return self.routine(call.routine, values)

    # ---- Places, tracks and routines

    def place(self, id_: int, seat: int | None = None) -> str:
        """ "the deck", "your hand", "player 2's hand", "the green pile", "B3" """
        if id_ == self.world.out:
            return "out of the game"
        if id_ == self.world.box:
            return "the box"
        family, owner = self.world.family_of[id_], self.world.things[id_].owner
        if any(family is grid.family for grid in self.world.grids):
            return self.thing(owner)
        return self._owned(family, owner, seat)

    def is_purse(self, family: PlaceFamily) -> bool:
        """Whether each player has such a place, and keeps its pieces in no other."""
        players = set(self.world.player_ids)
        theirs = (
            one
            for one in self.world.families
            if one.subject and one.sorts & family.sorts
            if isinstance(one.subject.type, types.Thing) and one.subject.type.ids <= players
        )
        return list(theirs) == [family]

    def track(self, track: Track, owner: int = 0, seat: int | None = None) -> str:
        """ "the target", "your wins". `owner` is the id of its subject, if it has one."""
        return self._owned(track, owner, seat)

    def _owned(self, named: Named, owner: int, seat: int | None) -> str:
        name = self.label(named)
        if not owner:
            return grammar.the(name)
        label = self.thing(owner, seat)
        if label in lexicon.ADJECTIVES:
            return f"the {label} {name}"
        if owner in self.world.player_ids or not grammar.is_plural(name):
            return f"{grammar.possessive(self.the(owner, seat))} {name}"
        return f"the {name} {self.preposition(owner)} {self.the(owner, seat)}"

    def preposition(self, id_: int) -> str:
        """Whether things lie "in" or "on" this one."""
        return "in" if grammar.head(self.noun([id_])) in lexicon.CONTAINERS else "on"

    def label(self, named: Named) -> str:
        """Any declaration's name in words, with no article: "hand", "paw number"."""
        if isinstance(named, Kind):
            return self.kind(named)
        is_truth = isinstance(named, Track | Setting) and isinstance(named.type, types.Truth)
        name = (not is_truth and fixed_words(written(named))) or grammar.words(named.name)
        if isinstance(named, PlaceFamily) and name in ("discard", "draw"):
            return f"{name} pile"
        if isinstance(named, Define) and named.subject and named.name.startswith("all_"):
            is_free = all(one.name != named.name[4:] for one in self.rules.declarations)
            name = name.removeprefix("all ") if is_free else name
        match named:
            case Table(parameters=(), type=types.Thing(ids)) if name.endswith((" to", " from")):
                return f"{name.replace(' ', '-')} {self.noun(ids)}"
        type_ = named.type if isinstance(named, Track | Define) else None
        if " " in name or not (grammar.is_participle(name) or name in lexicon.POINTING):
            return name
        match type_:
            case types.Thing(ids):
                return f"{name} {self.noun(ids)}"
            case types.Many(types.Thing(ids)):
                return f"{name} {self.plural(self.noun(ids))}"
        return name

    def routine(self, routine: Routine, arguments: Iterable[str] = ()) -> str:
        """ "play a lure", "Pet Shop". `arguments` are words for its parameters, in order."""
        given = dict(zip(routine.parameters, arguments, strict=False))
        phrase = written(routine)
        if phrase is None or len(given) < len(routine.parameters):
            name = self.label(routine)
            return f"{name}: {', '.join(given.values())}" if given else name
        return self.fill(phrase, given)

    def fill(self, phrase: Written, given: Mapping[ex.Variable, str]) -> str:
        """A phrase with words in the holes for its variables."""
        said = [self._hole(part, given) for part in phrase.parts]
        return "".join(map(grammar.after_figure, ["", *said], said))

    def _hole(self, part: str | ex.Expr | Kind, given: Mapping[ex.Variable, str]) -> str:
        match bare(part) if isinstance(part, ex.Node) else part:
            case str(text):
                return text
            case Kind() as kind:
                return self.kind(kind)
            case ex.Local(variable=variable):
                return given.get(variable) or f"the {grammar.words(variable.name)}"
            case ex.Constant(value=value, type=type_):
                return self.value(value, type_)
            case ex.Read(what=Setting() as setting):
                return self.value(setting.value, setting.type)
            case ex.Read(what=what, subject=None):
                return f"the {self.label(what)}"
            case ex.Read(what=what, subject=subject) if subject:
                return f"{grammar.possessive(self._hole(subject, given))} {self.label(what)}"
        assert isinstance(part, ex.Node)
        return grammar.words(part.span.text.replace(".", "'s "))

    # ---- Values

    def number(self, number: int, kind: str | None = None) -> str:
        """ "12", or as a kind of number is written: "$1,630", "jack"."""
        named = self.world.kinds.get(kind or "")
        phrase = named and (written_for(named, number) or written(named))
        if not phrase or (phrase.value is None and fixed_words(phrase)):
            return grammar.digits(number)
        figure = grammar.digits(abs(number))
        text = "".join(part if isinstance(part, str) else figure for part in phrase.parts)
        return ("\N{MINUS SIGN}" if number < 0 and phrase.value is None else "") + text

    def amount(self, pieces: Mapping[int, int]) -> str:
        """ "2 pink cubes and 1 blue cube", "1 food", "nothing" """
        parts = [self.counted(count, self.sort(sort)) for sort, count in pieces.items() if count]
        return grammar.listed(parts) or "nothing"

    def value(self, value: types.Value, type_: types.Type, seat: int | None = None) -> str:
        """Any constant. None may also be 0 for a thing, or the engines' mark for no number."""
        if isinstance(value, Mapping):
            return self.amount(value)
        if value is None:
            return "none"
        if not isinstance(value, int):
            item = type_.item if isinstance(type_, types.Many) else types.NONE
            if value and isinstance(item, types.Thing) and len(set(value)) < len(value):
                pieces = Counter(value)
                if all(id_ in self.world.sorts for id_ in pieces):
                    return self.amount(pieces)
            return grammar.listed(self.value(one, item, seat) for one in value) or "none"
        match type_:
            case types.Number(kind=kind):
                return self.number(value, kind) if value >= -types.LARGEST else "none"
            case types.Truth():
                return "yes" if value else "no"
            case types.Many(item=item):
                return self.value(value, item, seat)
        return self.thing(value, seat)

    def track_value(self, track: Track, value: types.Value, seat: int | None = None) -> str:
        """A value of a track, in the track's own words if it has any for it."""
        is_none = isinstance(track.type, types.Thing | types.Place) and value == 0
        own = fixed_words(written_for(track, None if is_none else value))
        return own or self.value(value, track.type, seat)

    @staticmethod
    def listed(items: Iterable[str], word: str = "and") -> str:
        """ "a, b and c", or with "or"."""
        return grammar.listed(items, word)
