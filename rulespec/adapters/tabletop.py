"""Cards for Tabletop Simulator: a game in, deck sheets, backs and a saved object out.

The cards are drawn by the template that prints them, so a theme changes both. A design is drawn
once, however many copies it has. The same sources and address always give the same bytes.
"""

from __future__ import annotations

import hashlib
import json
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from rulespec.book import cards, pdf, printing, rendering
from rulespec.book.cards import Card
from rulespec.book.edition import Edition
from rulespec.english import grammar
from rulespec.game import Game
from rulespec_compiler.diagnostics import Diagnostic, UsageError, error

COLUMNS, ROWS = 10, 7
PIXELS_PER_INCH = 162
"""The most at which ten poker cards fit in the 4096 pixels that the simulator advises."""

# The simulator's import dialog shows a sheet's last slot for a hidden card, so that holds the back.
_FACES = COLUMNS * ROWS - 1
_SPACING = 3.5


@attrs.frozen
class Sheet:
    """One picture: `fronts` in reading order and `back` last. A card's size is in pixels."""

    fronts: tuple[Card, ...]
    back: Card
    columns: int
    rows: int
    width: int
    height: int


@attrs.frozen
class Deck:
    name: str
    sheets: tuple[Sheet, ...]
    back: Sheet


@attrs.frozen
class Export:
    """`files` are by name. The saved object is the last."""

    files: dict[str, bytes]
    cards: int
    warnings: tuple[Diagnostic, ...]


def export(game: Game, address: str, theme: Path | None = None) -> Export:
    """`address` is where the simulator will find the pictures: a folder's URL."""
    paper = printing.PAPERS["A4"]
    looks = printing.open_theme(game, theme)
    with game.base.blaming():
        edition = Edition(game, looks, paper.width - 2 * paper.margin)
        edition.warnings += looks.warnings()
        kit = cards.kit(edition, paper.width, paper.height)
    decks = list(_decks(kit.runs))
    if not decks:
        raise UsageError(f"{game.title} has no cards or tiles to export.")
    sheets = [sheet for deck in decks for sheet in (*deck.sheets, deck.back)]
    values = {"paper": paper, "width": paper.width, "kit": kit, "book": kit.document}
    source = rendering.render(
        "deck", "typ", looks, {**values, "sheets": sheets, "ppi": PIXELS_PER_INCH}
    )
    pictures = pdf.photograph(edition, source, kit.files, PIXELS_PER_INCH)
    if len(pictures) != len(sheets):
        message = "The theme's `cards.typ.j2` makes pages of its own, so it gives no deck sheets."
        fix = "Put what makes pages in `{% block pages %}`, as the built-in template does."
        raise error("bad-template", game.rules.span, message, fix)
    files: dict[str, bytes] = {}
    drawn = iter(pictures)

    def keep(name: str) -> str:
        data = next(drawn)
        # The simulator keeps a picture by its address for good, so a new one needs a new name.
        file = f"{_slug(name)}-{hashlib.sha256(data).hexdigest()[:8]}.png"
        files[file] = data
        return f"{address.removesuffix('/')}/{file}"

    objects, first = [], 1
    for at, deck in enumerate(decks):
        faces = [keep(f"{deck.name} {number + 1}") for number in range(len(deck.sheets))]
        back = keep(f"{deck.back.back.back} back")
        objects.append(_object(deck, first, faces, back, _SPACING * (at - (len(decks) - 1) / 2)))
        first += len(faces)
    saved = {"SaveName": _plain(game.title), "ObjectStates": objects}
    files[f"{_slug(game.title)}.json"] = json.dumps(saved, indent=2).encode() + b"\n"
    return Export(files, sum(len(run.cards) for run in kit.runs), tuple(edition.warnings))


def _decks(runs: Sequence[cards.Run]) -> Iterator[Deck]:
    """A deck for each kind of card, or for each of its backs."""
    for run in runs:
        size = [round(points * PIXELS_PER_INCH / 72) for points in (run.width, run.height)]
        groups: dict[tuple[str, str], list[Card]] = {}
        for card in run.designs:
            groups.setdefault((card.face.noun, card.back), []).append(card)
        for (noun, back), designs in groups.items():
            sheets = []
            for start in range(0, len(designs), _FACES):
                fronts = tuple(designs[start : start + _FACES])
                # The simulator takes no sheet of fewer than two rows or columns.
                rows = min(max(math.isqrt(len(fronts) + 1), 2), ROWS)
                columns = max(math.ceil((len(fronts) + 1) / rows), 2)
                sheets.append(Sheet(fronts, fronts[0], columns, rows, *size))
            is_split = sum(other == noun for other, _ in groups) > 1
            name = back if is_split else grammar.capital(grammar.plural(noun))
            yield Deck(name, tuple(sheets), Sheet((), designs[0], 1, 1, *size))


def _object(deck: Deck, first: int, faces: list[str], back: str, x: float) -> dict[str, object]:
    """A deck lying face down, or a lone card. A card's id is its sheet's times 100 and its slot."""
    place = {"posX": x, "posY": 1, "posZ": 0, "rotX": 0, "rotY": 180, "rotZ": 180}
    common = {"Transform": {**place, "scaleX": 1, "scaleY": 1, "scaleZ": 1}}
    images: dict[str, object] = {}
    contents: list[dict[str, object]] = []
    for number, (sheet, face) in enumerate(zip(deck.sheets, faces, strict=True), first):
        images[str(number)] = image = {
            "FaceURL": face,
            "BackURL": back,
            "NumWidth": sheet.columns,
            "NumHeight": sheet.rows,
            "BackIsHidden": True,
            "UniqueBack": False,
        }
        for slot, card in enumerate(sheet.fronts):
            lines = [f"{label}: {value}" for label, value in card.face.lines]
            lines += [card.face.text, *card.face.prose]
            one = {
                "Name": "Card",
                **common,
                "Nickname": _plain(card.face.heading),
                "Description": _plain("\n".join(filter(None, lines))),
                "CardID": 100 * number + slot,
                "Hands": True,
                "HideWhenFaceDown": True,
                "CustomDeck": {str(number): image},
            }
            contents += [one] * card.face.copies
    if len(contents) == 1:
        return contents[0]
    return {
        "Name": "DeckCustom",
        **common,
        "Nickname": _plain(deck.name),
        "DeckIDs": [card["CardID"] for card in contents],
        "CustomDeck": images,
        "ContainedObjects": contents,
    }


def _plain(text: str) -> str:
    """The simulator reads square brackets as markup."""
    return text.replace("[", "(").replace("]", ")")


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:60] or "cards"
