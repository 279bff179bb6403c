"""The key to reading a card: a kind in, one of its cards with a note on each line out."""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.book.document import Figure, listing
from rulespec.book.edition import Edition
from rulespec.book.faces import SIDES, Face, faces
from rulespec.english import grammar
from rulespec.scene.svg import LINE, Canvas, ink_on, text_width, wrap
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types
from rulespec_compiler.model.world import Kind

_CARD = 150
_LEAD = 26
_PAD = 7
_MOST_VALUES = 8


def figures(edition: Edition, kind: Kind) -> Iterator[Figure]:
    found = faces(edition, kind) if kind.family == "card" else []
    # A card that is named for all that it shows, like the 2 of clubs, needs no key.
    if kind.parts or not any(face.fields or face.sides for face in found):
        return
    face = max(found, key=lambda one: (len(one.fields), bool(one.text)))
    rows = list(_rows(edition, kind, face, found))
    canvas, top = Canvas(edition.theme.style), Canvas(edition.theme.style)
    style, band = canvas.style, face.colour or canvas.style.accent
    title = wrap(face.title, _CARD - 2 * _PAD, bold=True)
    y = len(title) * LINE + 10
    top.rect(4, 4, _CARD - 6, y - 4, band, radius=4)
    top.lines(_CARD / 2 + 1, 7, title, ink_on(band), bold=True, anchor="middle")
    y += 4
    widest = 0.0
    for shown, note in rows:
        left, right = wrap(shown, _CARD - 3 * _PAD), wrap(note, edition.width - _CARD - _LEAD - 4)
        top.lines(_PAD + 1 + 10 * shown[:1].isspace(), y, left)
        if note:
            top.path([(_CARD - 3, y + 7), (_CARD + _LEAD - 5, y + 7)], style.accent)
            top.circle(_CARD - 3, y + 7, 2, style.accent, None)
            top.lines(_CARD + _LEAD, y, right)
        widest = max(widest, *map(text_width, right))
        y += max(len(left), len(right)) * LINE + 3
    canvas.rect(1, 1, _CARD, y + 3, style.paper, style.ink, radius=7)
    canvas.paste(top, 0, 0)
    said = [f"{shown.removesuffix('.')}. {note}".strip() for shown, note in rows]
    picture = canvas.picture(_CARD + _LEAD + widest + 2, y + 6, f"{face.title}. {' '.join(said)}")
    caption = edition.say("reading", a_card=edition.names.a_kind(kind))
    yield Figure(picture, caption, (listing(said),))


def _rows(edition: Edition, kind: Kind, face: Face, found: list[Face]) -> Iterator[tuple[str, str]]:
    """Each line of the card, with its values on the others and the rules that read it."""
    fields = {grammar.capital(edition.names.label(field)): field for field in kind.fields}
    explained: list[ru.Table | None] = []
    for side, words in zip(SIDES, face.sides, strict=False):
        yield f"{grammar.capital(side)}: {words}", edition.say("on_side", side=side)
    for (label, value), (shown, _) in zip(face.fields, face.rows, strict=True):
        field = fields.get(label) or fields.get(label.partition(", ")[0])
        values = list(dict.fromkeys(dict(one.fields).get(label, "") for one in found))
        is_number = field and isinstance(field.type, types.Number)
        if field and isinstance(field.type, types.Truth):
            values = [edition.names.value(truth, field.type) for truth in (1, 0)]
        among = _range(edition, field) if field and is_number else _among(values)
        notes = [grammar.capital(among) + "."] if among and among != value else []
        if field and (readers := _readers(edition, field)):
            notes.append(edition.say("used_in", rules=readers[0]))
        # A field that has several lines is explained at the first.
        yield f"{shown}: {value}", "" if field and field in explained else " ".join(notes)
        explained.append(field)
    if face.text:
        yield face.text, edition.say("own_text")


def _readers(edition: Edition, field: ru.Table) -> list[str]:
    """What a player does comes before what only follows from it, and the setup last."""
    found = [
        named
        for named in edition.readers.get(field, ())
        if isinstance(named, ru.Routine | ru.Define) and not named.mechanic
    ]
    order = {"action": 0, "rule": 1, "setup": 3}
    found.sort(key=lambda named: order.get(getattr(named, "role", ""), 2))
    # The setup has no heading of its own in a chapter that the game names.
    titles = (x.section if x.name == "setup" and x.section else edition.title(x) for x in found)
    return [f"“{title}”" for title in titles]


def _range(edition: Edition, field: ru.Table) -> str:
    values = sorted({row.value for row in field.rows.values() if isinstance(row.value, int)})
    words = [edition.names.value(value, field.type) for value in values]
    if len(words) > 3:
        return edition.say("from_to", low=words[0], high=words[-1])
    return grammar.listed(words, "or")


def _among(values: list[str]) -> str:
    is_short = len(values) <= _MOST_VALUES and not any("," in v or " and " in v for v in values)
    return grammar.listed(filter(None, values), "or") if is_short else ""
