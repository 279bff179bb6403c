"""Groups a file's text into lines and nests them by their indentation.

A line continues only inside brackets. Every line that is not blank or a comment ends up in the
outline exactly once, whatever is wrong with it.
"""

from __future__ import annotations

import itertools
from collections import Counter

import attrs

from rulespec_compiler.diagnostics import Diagnostic, Source, Span, error
from rulespec_compiler.syntax import limits
from rulespec_compiler.syntax.nodes import Comment
from rulespec_compiler.syntax.version import refuse_newer
from rulespec_compiler.syntax.words import CLOSERS, INVISIBLE, OPENERS, Word, split, stretch

_TAB_WIDTHS = (4, 2, 8)
_CONTINUING = frozenset({*CLOSERS, "and", "or", "where", "+", "-", "*", "/", ","})


@attrs.define
class Entry:
    """A line with those indented under it. Prose is a single word of the kind `PROSE`.

    `problem` is a fault in the line's indentation. A line is `excused` when a fault already
    reported is why it seems out of place.
    """

    margin: str
    words: list[Word]
    under: list[Entry] = attrs.Factory(list)
    problem: Diagnostic | None = None
    excused: bool = False

    @property
    def opens_block(self) -> bool:
        return self.words[-1].text == ":"

    def indent(self, tab_width: int = _TAB_WIDTHS[0]) -> int:
        return len(self.margin.expandtabs(tab_width))

    def span(self, source: Source) -> Span:
        return stretch(source, self.words[0], self.words[-1])


def outline(source: Source) -> tuple[list[Entry], list[Comment]]:
    """Raises RulesError only for a newer language, and for a file that is past its `limits`."""
    lines, comments = _lines(source)
    entries = []
    index = 0
    while index < len(lines):
        entry, end = lines[index], _end_of_line(lines, index)
        for continued in lines[index + 1 : end]:
            entry.words += _as_code(continued, source, comments)
        limits.check_line(entry.words, source)
        entries.append(entry)
        index = end
    _settle_tabs(entries, source)
    comments.sort(key=lambda comment: comment.span.line)
    return _nest(entries, source, 0), comments


def _lines(source: Source) -> tuple[list[Entry], list[Comment]]:
    lines: list[Entry] = []
    comments: list[Comment] = []
    total = 0
    for number, text in enumerate(source.lines, 1):
        content = text.lstrip(" \t" + INVISIBLE)
        if not content:
            continue
        start = len(text) - len(content)
        at = Span(source, number, start + 1, number, len(text) + 1)
        limits.check_row(text, at)
        if content.startswith(">"):
            content = content.rstrip()
            words = [Word("PROSE", content, number, start + 1, start + len(content) + 1)]
        else:
            words = _without_comment(split(text, number), source, comments)
        if words and not lines:
            refuse_newer(" ".join(word.text for word in words[:3]), at)
        if words:
            lines.append(Entry("".join(char for char in text[:start] if char in " \t"), words))
            limits.check_totals(len(lines), total := total + len(words), at)
    return lines, comments


def _without_comment(words: list[Word], source: Source, comments: list[Comment]) -> list[Word]:
    if words and words[-1].kind == "COMMENT":
        last = words.pop()
        comments.append(Comment(last.text[1:].rstrip(), span=stretch(source, last, last)))
    return words


def _as_code(line: Entry, source: Source, comments: list[Comment]) -> list[Word]:
    """Inside brackets no line starts, so a leading `>` compares."""
    if line.words[0].kind != "PROSE":
        return line.words
    return _without_comment(_resplit(line.words[0]), source, comments)


def _resplit(prose: Word) -> list[Word]:
    return split(" " * (prose.column - 1) + prose.text, prose.line)


def _depth(words: list[Word], depth: int = 0) -> int:
    """How many brackets are open after these words."""
    for word in words:
        if word.text in OPENERS:
            depth += 1
        elif word.text in CLOSERS and depth:
            depth -= 1
    return depth


def _end_of_line(lines: list[Entry], start: int) -> int:
    """The index after the last line that continues this one.

    A bracket left open must not swallow the rest of the file, so the search for its partner stops
    at a line that plainly starts something new.
    """
    first = lines[start]
    depth, end = _depth(first.words), start + 1
    while depth > 0 and end < len(lines) and not lines[end - 1].opens_block:
        line = lines[end]
        flush = line.indent() <= first.indent()
        invited = lines[end - 1].words[-1].text in {*OPENERS, *_CONTINUING - CLOSERS}
        comprehension = line.words[0].text == "for" and not line.opens_block
        if flush and not (invited or comprehension or line.words[0].text in _CONTINUING):
            break
        words = _resplit(line.words[0]) if line.words[0].kind == "PROSE" else line.words
        depth = _depth(words, depth)
        end += 1
    if depth > 0:
        while end > start + 1 and lines[end - 1].words[0].kind == "PROSE":
            end -= 1
    return end


def _settle_tabs(entries: list[Entry], source: Source) -> None:
    """Reports margins whose nesting depends on how wide a tab is, and takes the likeliest."""
    tabbed = Counter("\t" in entry.margin for entry in entries if entry.margin)
    spaced = (len(entry.margin) for entry in entries if set(entry.margin) == {" "})
    step = {True: 1, False: min(spaced, default=0)}
    above: list[Entry] = []
    settled: dict[str, str] = {}
    for previous, entry in itertools.pairwise(entries):
        above.append(previous)
        if not entry.margin:
            settled.clear()
        entry.margin = settled.get(entry.margin, entry.margin)
        while above and _gaps(entry, above[-1]) in ({-1}, {0}):
            above.pop()
        if not above or _gaps(entry, above[-1]) == {1}:
            continue
        other = above[-1]
        deeper = other is previous and previous.opens_block
        if tabbed["\t" in other.margin] < tabbed["\t" in entry.margin]:
            other.problem = _mixed(other, entry, source)
            width = len(entry.margin) - deeper * step["\t" in entry.margin]
            other.margin = entry.margin[: max(width, 1)]
        else:
            entry.problem = _mixed(entry, other, source)
            settled[entry.margin] = other.margin + " " * deeper
            entry.margin = settled[entry.margin]


def _gaps(entry: Entry, other: Entry) -> set[int]:
    """Whether a line is further in (1) or out (-1) than another, at each usual width of a tab."""
    gaps = (entry.indent(width) - other.indent(width) for width in _TAB_WIDTHS)
    return {(gap > 0) - (gap < 0) for gap in gaps}


def _mixed(entry: Entry, other: Entry, source: Source) -> Diagnostic:
    return Diagnostic(
        "indentation",
        entry.span(source),
        f"This line and line {other.words[0].line} mix tabs and spaces, "
        "so it is not clear which is further in.",
        "Indent the whole block with spaces, or the whole block with tabs.",
    )


def _nest(entries: list[Entry], source: Source, depth: int) -> list[Entry]:
    """The lines of one block, each with its own block under it."""
    if not entries:
        return []
    if depth > limits.MOST_NESTING:
        raise error(
            "too-large",
            entries[0].span(source),
            f"This line is nested more than {limits.MOST_NESTING} blocks deep.",
            "Move the inner lines into a `rule` of their own, and call it with `do`.",
        )
    level = _level(entries) if depth else min(entry.indent() for entry in entries)
    block: list[Entry] = []
    for entry in entries:
        indent = entry.indent()
        last = block[-1] if block else None
        if last and indent > last.indent():
            awaited = last.opens_block and (not last.under or last.under[0].indent() <= indent)
            if indent != level or awaited:
                last.under.append(entry)
                continue
        if indent != level and not entry.problem and not (last and last.indent() == indent):
            entry.problem = _out_of_line(entry, level, source)
        block.append(entry)
    for entry in block:
        entry.under = _nest(entry.under, source, depth + 1)
    return block


def _level(entries: list[Entry]) -> int:
    """The indentation that most lines of a block agree on."""
    votes: Counter[int] = Counter()
    least = entries[0].indent()
    for entry in entries:
        if entry.indent() <= least:
            least = entry.indent()
            votes[least] += 1
    # A first line that was pushed in as far as its own block has no say.
    if len(votes) > 1 and entries[0].opens_block and entries[1].indent() == entries[0].indent():
        del votes[entries[0].indent()]
    return votes.most_common(1)[0][0]


def _out_of_line(entry: Entry, level: int, source: Source) -> Diagnostic:
    return Diagnostic(
        "indentation",
        entry.span(source),
        "This line does not line up with the other lines of its block.",
        f"Start it in column {level + 1}, as they do.",
        f"starts in column {entry.indent() + 1}",
    )
