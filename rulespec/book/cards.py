"""The print-and-play kit: an edition in, pages of cards and tiles, boards and a score pad out.

Cards that can be mixed out of sight share one back, so a back never gives a card away.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs

from rulespec.book import artwork, boards
from rulespec.book.document import Checklist, Document, Heading, Node, paragraph
from rulespec.book.edition import Edition
from rulespec.book.faces import Face, faces
from rulespec.english import grammar
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types
from rulespec_compiler.model.walk import find
from rulespec_compiler.model.world import Kind

MM = 72 / 25.4
POKER = 63 * MM, 88 * MM
TILE = 63 * MM, 63 * MM

_EDGE = 7 * MM
_BLANK_ROWS = 12


@attrs.frozen
class Card:
    face: Face
    back: str
    picture: artwork.Artwork | None


@attrs.frozen
class Page:
    """`backs` are the `fronts` with each row reversed, to meet them when the sheet is turned."""

    fronts: tuple[Card | None, ...]
    backs: tuple[Card | None, ...]


@attrs.frozen
class Run:
    """Cards of one size, in points, and the pages that they fill."""

    width: float
    height: float
    columns: int
    rows: int
    cards: tuple[Card, ...]

    @property
    def pages(self) -> Iterator[Page]:
        size = self.columns * self.rows
        for start in range(0, len(self.cards), size):
            fronts = (*self.cards[start : start + size], *[None] * size)[:size]
            rows = (fronts[at : at + self.columns] for at in range(0, size, self.columns))
            yield Page(fronts, tuple(card for row in rows for card in reversed(row)))

    @property
    def type_sizes(self) -> dict[str, float]:
        """By noun: all cards of a kind are set as large as its fullest allows."""
        lines = sorted((len(card.face.fields), card.face.noun) for card in self.cards)
        return {noun: 14 if count <= 6 else 12.5 if count <= 8 else 11 for count, noun in lines}

    @property
    def designs(self) -> list[Card]:
        """One of each, without its copies."""
        return list({card.face.id: card for card in self.cards}.values())


@attrs.frozen
class Pad:
    rows: tuple[str, ...]
    players: int


@attrs.frozen
class Kit:
    """`files` are the pictures, by the names that the cards know them by."""

    document: Document
    runs: tuple[Run, ...]
    boards: tuple[boards.Panel, ...]
    pad: Pad | None
    files: dict[str, artwork.Artwork]


def kit(edition: Edition, width: float, height: float) -> Kit:
    """`width` and `height` are the paper's."""
    kinds = [kind for kind in edition.components if kind.family == "card"]
    on_grids = {id_ for grid in edition.rules.world.grids for id_ in grid.family.cards}
    by_size: dict[tuple[float, float], list[Card]] = {POKER: [], TILE: []}
    for kind in kinds:
        pictures = artwork.pictures(edition, kind)
        for face in faces(edition, kind):
            card = Card(face, _back(edition, kind, face.id), pictures.get(face.id))
            by_size[TILE if face.id in on_grids or face.sides else POKER] += [card] * face.copies
    room = width - 2 * _EDGE, height - 2 * _EDGE
    runs = tuple(
        Run(*size, int(room[0] // size[0]), int(room[1] // size[1]), tuple(cards))
        for size, cards in by_size.items()
        if cards
    )
    shown = (card.picture for run in runs for card in run.cards if card.picture)
    panels = tuple(boards.panels(edition, room[0], room[1] - 30, TILE[0]))
    pad = _pad(edition)
    document = Document(
        edition.rules.title,
        edition.subtitle("cards"),
        edition.facts,
        edition.credits,
        tuple(_cover(edition, kinds, panels, pad)),
    )
    return Kit(document, runs, panels, pad, {picture.name: picture for picture in shown})


def _cover(
    edition: Edition, kinds: list[Kind], panels: Sequence[boards.Panel], pad: Pad | None
) -> Iterator[Node]:
    say, english = edition.say, edition.english
    here = [line for kind in kinds if (line := english.component(kind))]
    extras = [*dict.fromkeys(panel.board for panel in panels), *([say("score_pad")] if pad else [])]
    here += [paragraph(extra).sentences[0] for extra in extras]
    if here:
        yield Heading(1, say("on_these_pages"))
        yield Checklist(tuple(here))
    printed = {extra.lower() for extra in extras}
    others = (
        k for k in edition.components if k not in kinds and edition.names.kind(k) not in printed
    )
    if needed := tuple(filter(None, map(english.component, others))):
        yield Heading(1, say("also_needed"))
        yield Checklist(needed)
    if kinds or panels:
        yield Heading(1, say("printing"))
        yield paragraph(say("how_to_print" if kinds else "how_to_print_boards"))


def _back(edition: Edition, kind: Kind, id_: int) -> str:
    world, names = edition.rules.world, edition.names
    hidden = [family for family in world.families if family.visibility != "public"]
    hidden = [family for family in hidden if world.box not in family.places.values()]
    mixed = set(kind.ids)
    for _ in hidden:
        mixed.update(*(family.cards for family in hidden if family.cards & mixed))
    homes = [family for family in hidden if family.cards & mixed]
    # Cards that are only ever hidden in the deck that they name may show which that is.
    for field in kind.fields if mixed == set(kind.ids) else ():
        row = field.rows.get((id_,))
        is_deck = isinstance(field.type, types.Thing) and all(
            family.subject and family.subject.type == field.type for family in homes
        )
        if homes and is_deck and row and isinstance(row.value, int):
            return grammar.capital(names.thing(row.value))
    return grammar.capital(grammar.listed(map(names.kind, world.kinds_of(mixed)), "or"))


def _pad(edition: Edition) -> Pad | None:
    """A row for each part of the score, or blank rows for a score that is kept as play goes."""
    winner, most = edition.rules.winner, edition.rules.player_counts[-1]
    if winner is None or winner.score is None:
        return None
    for read in find(winner.score, ex.Read):
        parts = read.what.parts if isinstance(read.what, ru.Define) else ()
        if parts and all(part.role != "case" and part.name for part in parts):
            signs = {"plus": "+", "minus": "\N{MINUS SIGN}"}
            rows = (
                f"{signs[p.role]} {grammar.capital(grammar.words(p.name or ''))}" for p in parts
            )
            return Pad(tuple(rows), most)
    return Pad(("",) * _BLANK_ROWS, most)
