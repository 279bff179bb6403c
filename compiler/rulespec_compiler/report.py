"""A diagnostic in, what a person or a program reads out.

Nothing in a user's text can move the cursor, change a colour or reorder a line of the terminal.
"""

from __future__ import annotations

import unicodedata

from rulespec_compiler.diagnostics import Diagnostic, Severity, Span

_BOLD, _DIM, _BLUE, _GREEN = "1", "2", "34", "1;32"
_COLOURS = {Severity.ERROR: "1;31", Severity.WARNING: "1;33", Severity.NOTE: "1;36"}
_REORDERING = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_TAB = " " * 4

# How many characters of a long line are shown before the caret, and in all.
_LEAD, _WINDOW = 60, 160


def render(diagnostic: Diagnostic, colour: bool = False) -> str:
    """The message, the line with a caret under the spot, and the fix. No final line feed."""

    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    style = _COLOURS[diagnostic.severity]
    heading = paint(f"{diagnostic.severity}[{harmless(diagnostic.code)}]", style)
    lines = [f"{heading}: {paint(_paragraph(diagnostic.message), _BOLD)}"]
    spots = [(diagnostic.span, diagnostic.label, style)]
    spots += [(related.span, related.label, _BLUE) for related in diagnostic.related]
    gutter = max(len(str(span.line)) for span, _, _ in spots)
    for span, label, ink in spots:
        said, text = harmless(label), span.source.line(span.line)
        if not text.strip():
            if words := ": ".join(filter(None, [_place(span), said])):
                lines.append(f"  {words}")
            continue
        shown, start, width = _excerpt(text, span)
        carets = paint(f"{'^' * width} {said}".rstrip(), ink)
        lines += [
            f"  {_place(span)}",
            f"  {paint(f'{span.line:>{gutter}} |', _DIM)} {shown}",
            f"  {paint(' ' * gutter + ' |', _DIM)} {' ' * start}{carets}",
        ]
    if diagnostic.fix:
        lines.append(f"  {paint('Fix:', _GREEN)} {_paragraph(diagnostic.fix)}")
    return "\n".join(lines)


def as_json(diagnostic: Diagnostic) -> dict[str, str | int]:
    """`line` and `column` count from 1, and are 0 for a finding about a whole file."""
    return {
        "code": diagnostic.code,
        "severity": diagnostic.severity.value,
        "message": diagnostic.message,
        "file": diagnostic.span.source.path,
        "line": diagnostic.span.line,
        "column": diagnostic.span.column,
        "fix": diagnostic.fix,
    }


def harmless(text: str) -> str:
    """One line that is safe to print: what a terminal would obey is spelt out as an escape."""
    if text.isprintable():
        return text
    return "".join(map(_visible, text))


def _visible(character: str) -> str:
    if character == "\t":
        return _TAB
    if character in _REORDERING or unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp"):
        return character.encode("unicode_escape").decode("ascii")
    return character


def _paragraph(text: str) -> str:
    # Later lines are indented, so that none can pass for a diagnostic of its own.
    return "\n    ".join(map(harmless, text.split("\n")))


def _place(span: Span) -> str:
    return harmless(str(span) if span.line else span.source.path)


def _excerpt(text: str, span: Span) -> tuple[str, int, int]:
    """The line as shown, and the caret's offset and length in terminal cells."""
    text = text.rstrip()
    start = max(span.column - 1, 0)
    end = max(span.end_column - 1, start) if span.end_line == span.line else len(text)
    left = max(start - _LEAD, 0) if len(text) > _WINDOW else 0
    right = left + _WINDOW
    opening, closing = "..." * (left > 0), "..." * (len(text) > right)
    before = opening + harmless(text[left:start])
    marked = harmless(text[start : min(end, right)])
    return opening + harmless(text[left:right]) + closing, _cells(before), max(_cells(marked), 1)


def _cells(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
        for character in text
        if unicodedata.category(character) not in ("Mn", "Me", "Cf")
    )
