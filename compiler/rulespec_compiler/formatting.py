"""Lays out a rules file: text in, the same words with standard margins and spaces out.

No word or comment moves to another line, and the result parses to the same tree. A file with a
syntax error is refused, since what its lines belong to is not known.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import attrs

from rulespec_compiler.diagnostics import RulesError, Span, error
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax import parse_text
from rulespec_compiler.syntax.outline import Entry, outline
from rulespec_compiler.syntax.walk import walk
from rulespec_compiler.syntax.words import CLOSERS, OPENERS, Word

_STEP = "  "
_NO_SPACE_BEFORE = frozenset({*CLOSERS, ",", ":", "."})
_NO_SPACE_AFTER = frozenset({*OPENERS, "."})


@attrs.frozen
class _Row:
    """One row of text. `column` is where the author had it, and `inner` the margin of a comment
    above it that is inside the same brackets.
    """

    depth: int
    text: str
    column: int
    inner: int | None = None


def format_text(text: str, path: str) -> str:
    """Raises `RulesError` for syntax errors. Lines end as the first one did."""
    file = parse_text(text, path)
    if file.problems:
        raise RulesError(*file.problems)
    rows = dict(_rows(outline(file.source)[0], 0, _Spacing(file)))
    result = "".join(f"{line}\n" for line in _lines(_with_comments(rows, file)))
    again = parse_text(result, path)
    if again.problems or again != file or again.comments != file.comments:
        message = "This file cannot be formatted without changing what it says."
        fix = "Indent it with spaces, and keep each line's brackets on that line."
        raise error("unformattable", Span(file.source, 1, 1, 1, 2), message, fix)
    first_line, found, _ = text.partition("\n")
    return result.replace("\n", "\r\n") if found and first_line.endswith("\r") else result


class _Spacing:
    """The words whose spacing depends on their role, by line and column."""

    def __init__(self, file: n.File) -> None:
        nodes = list(walk(file))
        self.callees = {_start(node) for node in nodes if isinstance(node, n.Name)}
        self.callees -= {_start(node) for node in nodes if isinstance(node, n.Credit)}
        self.negations = {
            _start(node) for node in nodes if isinstance(node, n.Unary) and node.operator == "-"
        }
        self.hyphenated = {
            number
            for node in nodes
            if isinstance(node, n.Accept)
            for number in range(node.span.line, node.span.end_line + 1)
        }

    def joined(self, words: list[Word]) -> str:
        text = _spelt(words[0])
        for before, word in itertools.pairwise(words):
            text += " " * (not self._touches(before, word)) + _spelt(word)
        return text

    def _touches(self, before: Word, word: Word) -> bool:
        at = before.line, before.column
        return (
            word.text in _NO_SPACE_BEFORE
            or before.text in _NO_SPACE_AFTER
            or at in self.negations
            or (word.text == "(" and (at in self.callees or before.text in CLOSERS))
            or (word.line in self.hyphenated and "-" in (before.text, word.text))
        )


def _start(node: n.Node) -> tuple[int, int]:
    return node.span.line, node.span.column


def _spelt(word: Word) -> str:
    if word.kind == "PROSE":
        return f"> {word.text[1:].strip()}".rstrip()
    return f'"{word.text[1:-1]}"' if word.kind == "STRING" else word.text


def _rows(entries: list[Entry], depth: int, spacing: _Spacing) -> Iterator[tuple[int, _Row]]:
    for entry in entries:
        by_row: dict[int, list[Word]] = {}
        for word in entry.words:
            by_row.setdefault(word.line, []).append(word)
        # For each open bracket, the depth of the row that opened it.
        opened: list[int] = []
        for number, words in by_row.items():
            own, inner = depth, None
            if opened:
                # A further step sets the rest of a line apart from the block under it.
                inner = opened[-1] + 1 + (opened[-1] == depth and bool(entry.under))
                own = opened[-1] if words[0].text in CLOSERS else inner
            for word in words:
                if word.text in OPENERS:
                    opened.append(own)
                elif word.text in CLOSERS:
                    opened.pop()
            yield number, _Row(own, spacing.joined(words), entry.indent(), inner)
        yield from _rows(entry.under, depth + 1, spacing)


def _with_comments(rows: dict[int, _Row], file: n.File) -> dict[int, _Row]:
    """A comment alone on a row lines up with the row below, unless it closes the block above."""
    comments = {comment.span.line: comment for comment in file.comments}
    texts = file.source.lines
    below: dict[int, _Row] = {}
    following = _Row(0, "", 0)
    for number in sorted({*rows, *comments}, reverse=True):
        following = below[number] = rows.get(number, following)
    result: dict[int, _Row] = {}
    above: list[_Row] = []
    for number in sorted(below):
        row, comment = below[number], comments.get(number)
        if number in rows:
            if row.inner is None:
                above[row.depth :] = [row]
            result[number] = (
                attrs.evolve(row, text=f"{row.text}  #{comment.text}") if comment else row
            )
        elif comment:
            column = len(texts[number - 1][: comment.span.column - 1].expandtabs(4))
            closed = [one.depth for one in above if row.column < one.column <= column]
            depth = max([row.depth, *closed]) if row.inner is None else row.inner
            result[number] = _Row(depth, f"#{comment.text}", column)
    return result


def _lines(rows: dict[int, _Row]) -> Iterator[str]:
    previous = None
    for number, row in rows.items():
        if previous is not None:
            yield from [""] * min(number - previous - 1, 1 if row.depth else 2)
        yield _STEP * row.depth + row.text
        previous = number
