"""What is printed on each card, tile and space: a kind in, its faces out.

A face holds the same words as the kind's table in the rulebook, so the two cannot disagree.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

import attrs

from rulespec.book.edition import Edition
from rulespec.english import grammar
from rulespec.scene.svg import colour_in
from rulespec_compiler.model.world import Kind

SIDES = ("north", "east", "south", "west")

_BLANK = "\N{EN DASH}"


@attrs.frozen
class Face:
    """`sides` are the words along each of `SIDES`, if the card has a field for each side.

    `text` is made from its rules, and `prose` is its fields of type `text`. `colour` only repeats a
    word that is printed.
    """

    id: int
    title: str
    noun: str
    copies: int
    fields: tuple[tuple[str, str], ...] = ()
    sides: tuple[str, ...] = ()
    text: str = ""
    colour: str | None = None
    prose: tuple[str, ...] = ()

    @property
    def is_coded(self) -> bool:
        """Whether its name is only a serial number, like B07."""
        return bool(re.fullmatch(r"[A-Z]{1,2}\d+", self.title))

    @property
    def heading(self) -> str:
        return f"{grammar.capital(self.noun)} {self.title}" if self.is_coded else self.title

    @property
    def rows(self) -> Iterator[tuple[str, str]]:
        """The fields. After "Rent, level 1" comes only an indented "level 2"."""
        last = None
        for label, value in self.fields:
            field, comma, key = label.partition(", ")
            yield (f"\N{EM SPACE}{key}" if comma and field == last else label), value
            last = field

    @property
    def lines(self) -> tuple[tuple[str, str], ...]:
        """The sides and the fields, for a format that cannot write along a side."""
        return (*zip(map(grammar.capital, SIDES), self.sides, strict=False), *self.fields)


def _side(label: str) -> str:
    return label.rpartition(", ")[2].lower()


def faces(edition: Edition, kind: Kind) -> list[Face]:
    things, names = edition.rules.world.things, edition.names
    copies = Counter(things[id_].face for id_ in kind.ids)
    catalogue = edition.english.catalogue(kind)
    labels = [str(cell) for cell in catalogue.head[1:]] if catalogue else []
    # The table counts copies in its second column, and a card does not say how many there are.
    skipped = int(len(copies) < len(kind.ids))
    found = []
    for at, id_ in enumerate(copies):
        title = names.thing(id_)
        text = " ".join(map(str, edition.english.card_text(id_)))
        cells = map(str, catalogue.rows[at][1:]) if catalogue else ()
        said = list(zip(labels, cells, strict=True))[skipped:]
        sides = {side: [v for label, v in said if _side(label) == side] for side in SIDES}
        has_sides = all(sides.values())
        fields = tuple(
            (label, value)
            for label, value in said
            if value not in (_BLANK, title, "no") and not (value[-1:] in ".!?" and value in text)
            if not (has_sides and _side(label) in SIDES)
        )
        one_word = [value for _, value in fields if " " not in value]
        colour = colour_in(" ".join([*one_word, "" if things[id_].title else title]))
        # A bare "Green" would not say what the card is.
        if colour and not (fields or text or things[id_].title or " " in title):
            title = f"{title} {names.kind(kind)}"
        found.append(
            Face(
                id_,
                title if things[id_].title else grammar.capital(title),
                names.kind(kind),
                copies[id_],
                fields,
                tuple(", ".join(sides[side]) for side in SIDES) if has_sides else (),
                text,
                colour,
                tuple(words[id_] for words in kind.texts.values() if words.get(id_)),
            )
        )
    return found
