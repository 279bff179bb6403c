"""What the cursor is on, in words: a cursor in, plain text out.

On a name that is the English of its declaration, and elsewhere the English of the line. While the
game has mistakes, the words are those of the last text that had none.
"""

from __future__ import annotations

import difflib
import textwrap
from pathlib import Path

from rulespec.lsp.project import Analysis
from rulespec.lsp.roles import Sort
from rulespec.lsp.spots import Spot, real, spot_of, trail_to
from rulespec_compiler.diagnostics import RulesError, Span
from rulespec_compiler.model import rules
from rulespec_compiler.syntax import nodes as n

_LONGEST = 3000
_WIDTH = 88


def hover(
    analysis: Analysis, sound: Analysis | None, path: str, line: int, column: int
) -> tuple[str, Spot | None] | None:
    """The text, and the name that it is about."""
    index = analysis.index()
    mention = index.at(path, line, column)
    if mention and mention.targets and index.sort_of(mention) is not Sort.LOCAL:
        parts = [_about(target, analysis, sound) for target in sorted(mention.targets)]
        return "\n\n".join(dict.fromkeys(parts)), mention.spot
    trail = trail_to(analysis.files[path].lines, path, line)
    said = _english(spot_of(trail[-1].span), analysis, sound) if trail else ""
    return (said, None) if said else None


def _about(target: Spot, analysis: Analysis, sound: Analysis | None) -> str:
    """The declaration as written, its English, and where it is."""
    file = analysis.files.get(target.path)
    trail = trail_to(file.lines, target.path, target.line) if file else []
    where = f"{Path(target.path).name}:{target.line}"
    if not trail:
        return "\n\n".join(filter(None, [_row(target, analysis), where]))
    said = _english(spot_of(trail[-1].span), analysis, sound)
    if isinstance(trail[-1], n.Field) and not said:
        said = _english(spot_of(trail[0].span), analysis, sound)
    return "\n\n".join(filter(None, [trail[-1].span.text, said, where]))


def _row(target: Spot, analysis: Analysis) -> str:
    """A spreadsheet's row: its title, its fields, and what the card says."""
    english = analysis.english()
    things = english.rules.world.things if english else []
    thing = next((one for one in things if one.span.line and spot_of(one.span) == target), None)
    if english is None or thing is None or thing.kind is None:
        source = analysis.sources().get(target.path)
        return source.line(target.line) if source else ""
    fields = [
        f"{english.names.label(field)}: {english.names.value(row.value, field.type, None)}"
        for field in thing.kind.fields
        if (row := field.find((thing.id,))) and not field.parameters
    ]
    said = map(str, english.card_text(thing.id))
    return "\n".join([english.names.thing(thing.id), *fields, *said])


def _english(spot: Spot, analysis: Analysis, sound: Analysis | None) -> str:
    if sound is None or spot.path not in sound.files:
        return ""
    source = sound.files[spot.path].source
    number = _same_row(analysis.files[spot.path].source.text, source.text, spot.line)
    if number is None:
        return ""
    top = trail_to(sound.files[spot.path].lines, spot.path, number)[:1]
    example = next((one for one in sound.examples() if _is(one, top, spot.path)), None)
    try:
        english = sound.english(sound.setup_of(example)) if example else sound.english()
        said = english and english.describe(Span(source, number, 1, number, 1))
    except RulesError as problem:
        return str(problem)
    if not said:
        return ""
    said = said if len(said) <= _LONGEST else f"{said[:_LONGEST].rpartition(' ')[0]} ..."
    said = "\n".join(map(_wrapped, said.split("\n")))
    return said if sound is analysis else f"{said}\n\n(From before the present mistakes.)"


def _wrapped(line: str) -> str:
    """VS Code breaks a long line of plain text in the middle of a word."""
    return textwrap.fill(line, _WIDTH, subsequent_indent=" " * (len(line) - len(line.lstrip())))


def _is(example: rules.Example, top: list[n.Line], path: str) -> bool:
    span = example.span
    return bool(top) and (real(span.source.path), span.line) == (path, top[0].span.line)


def _same_row(now: str, then: str, number: int) -> int | None:
    """Where a row was in an older text, unless it has been changed since."""
    if now == then:
        return number
    matcher = difflib.SequenceMatcher(None, now.split("\n"), then.split("\n"))
    for start, old_start, size in matcher.get_matching_blocks():
        if start < number <= start + size:
            return number - start + old_start
    return None
