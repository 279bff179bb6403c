"""Worded rules as a small document that belongs to no format.

All text in it is plain data: whoever prints it must escape every `Run.text`. Each sentence and
table knows the source that it was made from.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal

import attrs

from rulespec_compiler.diagnostics import NOWHERE, Span


@attrs.frozen
class Run:
    """A `term` is a word where it is defined, in bold. A `reference` is a later use of it.

    Both have the `key` of the passage that defines the word.
    """

    text: str
    style: Literal["plain", "strong", "term", "reference"] = "plain"
    key: str | None = None


@attrs.frozen
class Sentence:
    """Also a table's cell. `is_prose` marks the author's own words."""

    runs: tuple[Run, ...]
    span: Span = attrs.field(default=NOWHERE, eq=False, repr=False)
    is_prose: bool = False

    def __str__(self) -> str:
        return "".join(run.text for run in self.runs)


@attrs.frozen
class Paragraph:
    sentences: tuple[Sentence, ...]

    def __str__(self) -> str:
        return " ".join(map(str, self.sentences))


@attrs.frozen
class Listing:
    """Each item is a few blocks, of which the first is a paragraph."""

    items: tuple[tuple[Block, ...], ...]
    numbered: bool


@attrs.frozen
class Table:
    """The first `keys` columns say what each row is about."""

    head: tuple[Sentence, ...]
    rows: tuple[tuple[Sentence, ...], ...]
    caption: Sentence | None = None
    keys: int = 1
    span: Span = attrs.field(default=NOWHERE, eq=False, repr=False)
    is_read_down: bool = False
    """Whether the first row that fits is the one that counts."""


@attrs.frozen
class Ruling:
    """A point that the file's author decided, where the published game is silent."""

    text: str
    span: Span = attrs.field(default=NOWHERE, eq=False, repr=False)


Block = Paragraph | Listing | Table | Ruling


@attrs.frozen
class Passage:
    """All that is said of one declaration. `key` is unique in a game, and fit for an anchor.

    With `needs_title`, the blocks make sense only under the title; otherwise they name their own
    subject, in bold. `mentions` are the keys of the passages that it refers to, in order.
    """

    key: str
    title: str
    blocks: tuple[Block, ...]
    needs_title: bool = False
    mentions: tuple[str, ...] = ()
    span: Span = attrs.field(default=NOWHERE, eq=False, repr=False)

    def __str__(self) -> str:
        return plain(self.blocks)


def sentences(blocks: Iterable[Block]) -> Iterator[Sentence]:
    """Every sentence and cell, in reading order."""
    for block in blocks:
        match block:
            case Paragraph():
                yield from block.sentences
            case Listing():
                for item in block.items:
                    yield from sentences(item)
            case Table():
                yield from [block.caption] if block.caption else []
                for row in (block.head, *block.rows):
                    yield from row


def rulings(blocks: Iterable[Block]) -> Iterator[Ruling]:
    for block in blocks:
        if isinstance(block, Ruling):
            yield block
        elif isinstance(block, Listing):
            yield from rulings(part for item in block.items for part in item)


def plain(blocks: Iterable[Block]) -> str:
    """The blocks as text for a terminal or a tooltip."""
    return "\n".join(line for block in blocks for line in _lines(block))


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Paragraph():
            yield str(block)
        case Ruling():
            yield f"Ruling: {block.text}"
        case Table():
            yield from [str(block.caption)] if block.caption else []
            for row in (block.head, *block.rows):
                yield " | ".join(map(str, row))
        case Listing():
            for number, item in enumerate(block.items, 1):
                mark = f"{number}. " if block.numbered else "- "
                for line in plain(item).split("\n"):
                    yield mark + line
                    mark = " " * len(mark)
