"""Text in, syntax tree out. A file always gives a tree, with its mistakes in `File.problems`."""

from __future__ import annotations

from pathlib import Path

import attrs

from rulespec_compiler import disk
from rulespec_compiler.decoding import decode, refuse_other_encodings
from rulespec_compiler.diagnostics import MOST_PROBLEMS, RulesError, Source, Span, error, gave_up
from rulespec_compiler.syntax import limits
from rulespec_compiler.syntax.blocks import TOP, Reader, read_line
from rulespec_compiler.syntax.nodes import Expr, File, Line, Node
from rulespec_compiler.syntax.outline import outline
from rulespec_compiler.syntax.walk import rewrite
from rulespec_compiler.syntax.words import Word, normalise, split


def parse_file(path: Path, shown_as: str | None = None) -> File:
    """Raises RulesError only if the file cannot be read. Messages call it `shown_as`."""
    name = str(path) if shown_as is None else shown_as
    try:
        # No encoding takes more than four bytes for a character.
        data = disk.read(path, 4 * limits.MOST_CHARACTERS + 8)
    except (OSError, ValueError) as cause:
        reason = getattr(cause, "strerror", None) or "its name is not valid"
        raise error(
            "unreadable-file",
            Span(Source(name, ""), 0, 0, 0, 0),
            f"`{name}` cannot be read: {reason.lower()}.",
            "Check the file's name, and that you may open it.",
        ) from cause
    text = decode(data)
    if len(text) <= limits.MOST_CHARACTERS and "\0" not in text:
        refuse_other_encodings(data, name)
    return parse_text(text, name)


def parse_text(text: str, path: str) -> File:
    source = Source(path, normalise(text[: limits.MOST_CHARACTERS + 1]))
    try:
        limits.check_text(text, path)
        entries, comments = outline(source)
    except RulesError as refusal:
        return File(source, (), problems=refusal.diagnostics)
    reader = Reader(source)
    lines = reader.block(entries, TOP)
    problems = sorted(reader.problems, key=lambda found: (found.span.line, found.span.column))
    if len(problems) >= MOST_PROBLEMS:
        problems.append(gave_up(problems[-1]))
    return File(source, tuple(lines), tuple(comments), tuple(problems))


def parse_expression(text: str, at: Span) -> Expr:
    """A value from a cell, from prose or from the command line. `a, b` is a list."""
    words, source = _fragment(text, at)
    if not words:
        raise error("syntax", at, "A value is missing here.", "Write a number or a name.")
    value = _read_at(words, "cell", source, at)
    assert isinstance(value, Expr)
    return value


def parse_power(text: str, at: Span) -> tuple[Line, ...]:
    """The `raise`, `lower` and `waive` lines in a cell, parted by `;` or by line breaks."""
    words, source = _fragment(text, at)
    groups: list[list[Word]] = [[]]
    for previous, word in zip([None, *words], words, strict=False):
        starts_line = previous is not None and previous.line != word.line
        if word.text == ";" or (starts_line and word.text in ("raise", "lower", "waive")):
            groups.append([])
        if word.text != ";":
            groups[-1].append(word)
    lines = (_read_at(group, "ability", source, at) for group in groups if group)
    return tuple(line for line in lines if isinstance(line, Line))


def _fragment(text: str, at: Span) -> tuple[list[Word], Source]:
    limits.check_row(text, at)
    source = Source(at.source.path, normalise(text))
    lines = enumerate(source.lines, 1)
    return [word for number, line in lines for word in split(line, number)], source


def _read_at(words: list[Word], family: str, source: Source, at: Span) -> Node:
    try:
        node = read_line(words, (family,), source)
    except RulesError as mistake:
        found = mistake.diagnostics[0]
        message = found.message.replace("This line stops", "This stops")
        message = message.replace("the end of the line", "nothing more")
        raise RulesError(attrs.evolve(found, span=at, message=message)) from None
    return rewrite(node, lambda part: attrs.evolve(part, span=at))
