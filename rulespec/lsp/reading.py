"""A file at a glance: its tree in, its outline and the colour of each word out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import attrs

from rulespec.lsp import roles
from rulespec.lsp.index import Index
from rulespec.lsp.roles import Sort
from rulespec.lsp.spots import Spot, real, spot_of
from rulespec_compiler.diagnostics import RulesError, Span
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.outline import Entry, outline
from rulespec_compiler.syntax.walk import walk
from rulespec_compiler.syntax.words import RESERVED
from rulespec_compiler.variants.naming import name_of_line, sort_of

_WORD_COLOURS = {"INT": "number", "PERCENT": "number", "STRING": "string", "PROSE": "string"}
_NAME_COLOURS = {
    Sort.KIND: "type",
    Sort.MEMBER: "enumMember",
    Sort.CONSTANT: "property",
    Sort.STATE: "property",
    Sort.DEFINITION: "function",
    Sort.ROUTINE: "method",
    Sort.EVENT: "event",
    Sort.LABEL: "decorator",
    Sort.LOCAL: "variable",
    Sort.MECHANIC: "namespace",
}
COLOURS = tuple(
    dict.fromkeys(["keyword", "comment", *_WORD_COLOURS.values(), *_NAME_COLOURS.values()])
)
SHADES = ("declaration", "readonly", "defaultLibrary")


@attrs.define
class Heading:
    """`span` takes in all that is under it. `sort` is None for what has a title."""

    text: str
    detail: str
    sort: Sort | None
    name: Span
    span: Span
    under: list[Heading]


def headings(lines: Iterable[n.Line]) -> list[Heading]:
    """A section holds the declarations that follow it."""
    found: list[Heading] = []
    section = None
    for line in lines:
        made = _heading(line)
        if isinstance(line, n.Section) and made:
            section = made
            found.append(made)
        else:
            (section.under if section else found).extend([made] if made else headings(line.body))
            if section:
                section.span = _through(section.span, line)
    return found


def _heading(line: n.Line) -> Heading | None:
    own, detail = roles.declared(line), sort_of(line)
    match line:
        case n.Game(title=text) | n.Variant(title=text):
            detail = type(line).__name__.lower()
        case n.Insert() | n.Replace():
            text, detail = line.span.text.removesuffix(":"), "change"
        case n.Declaration():
            text = own[0].text if isinstance(line, n.Mechanic) and own else name_of_line(line)
        case n.Field() | n.Step() | n.Case() | n.Repeat() | n.ValueCase() | n.Term() if own:
            text = own[0].text
        case _:
            return None
    name, sort = (own[0].span, own[1]) if own else (line.span, None)
    whole = _through(line.span, line)
    return Heading(text.strip() or detail, detail, sort, name, whole, headings(line.body))


def _through(start: Span, line: n.Line) -> Span:
    while line.body:
        line = line.body[-1]
    return attrs.evolve(start, end_line=line.span.end_line, end_column=line.span.end_column)


def colours(file: n.File, index: Index) -> list[tuple[Spot, str, list[str]]]:
    """In order, and never overlapping. A word is a keyword only where the parser took it so."""
    path = real(file.source.path)
    try:
        entries, comments = outline(file.source)
    except RulesError:
        return []
    names: dict[int, list[tuple[Spot, str, list[str]]]] = {}
    for spot, mention in index.mentions.items():
        sort = index.sort_of(mention)
        if spot.path == path and mention.text.isidentifier():
            shades = (mention.sort is not None, sort is Sort.CONSTANT, sort is None)
            chosen = [shade for shade, applies in zip(SHADES, shades, strict=True) if applies]
            colour = _NAME_COLOURS[sort] if sort else "variable"
            if not (mention.sort is Sort.ROUTINE and mention.text in ("setup", "play")):
                names.setdefault(spot.line, []).append((spot, colour, chosen))
    found = [(spot_of(comment.span), "comment", list[str]()) for comment in comments]
    broken = {line.span.line for line in walk(file) if isinstance(line, n.Broken)}
    for entry in _every(entries):
        for word in entry.words:
            is_keyword = entry.words[0].line not in broken or word.text in RESERVED
            keyword = "keyword" if word.kind == "NAME" and is_keyword else ""
            start, colour = word.column, _WORD_COLOURS.get(word.kind, keyword)
            row = names.get(word.line, ())
            for inner in sorted(one for one in row if start <= one[0].column < word.end_column):
                if colour and start < inner[0].column:
                    found.append((Spot(path, word.line, start, inner[0].column), colour, []))
                found.append(inner)
                start = inner[0].end_column
            if colour and start < word.end_column:
                found.append((Spot(path, word.line, start, word.end_column), colour, []))
    return sorted(found)


def _every(entries: list[Entry]) -> Iterator[Entry]:
    for entry in entries:
        yield entry
        yield from _every(entry.under)
