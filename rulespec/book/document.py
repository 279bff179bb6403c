"""A printout before it has a format: the blocks of `english.text`, with headings and pictures.

Templates see only these values. All text in them is plain data, which the format escapes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

import attrs

from rulespec.english.text import Block, Listing, Paragraph, Run, Sentence, Table
from rulespec.scene.svg import Picture


@attrs.frozen
class Heading:
    """Level 1 is a chapter."""

    level: int
    text: str
    key: str | None = None


@attrs.frozen
class Anchor:
    """Where references to `key` lead. Those to a term are marked, unlike those to a deck."""

    key: str
    is_term: bool = False


@attrs.frozen
class Figure:
    """`words` say what the picture shows, for a format that has no pictures."""

    picture: Picture
    caption: str
    words: tuple[Block, ...] = ()


@attrs.frozen
class Note:
    """A ruling, printed beside the rule that it settles."""

    key: str
    label: str
    text: str


@attrs.frozen
class Panel:
    """Set apart from the running text: `style` is `term`, `example` or `goal`.

    A `gallery` is a heading and examples, which paper may reorder to fill its pages.
    """

    style: str
    nodes: tuple[Node, ...]


@attrs.frozen
class Entry:
    """A word of the glossary. `where` says which chapter explains it."""

    term: str
    key: str
    meaning: Sentence | None
    where: str


@attrs.frozen
class Glossary:
    entries: tuple[Entry, ...]


@attrs.frozen
class Checklist:
    """Short items, set in columns."""

    items: tuple[Sentence, ...]


@attrs.frozen(order=True)
class SheetPart:
    """A place on a sheet, under a heading. They sort in reading order."""

    order: tuple[int, int]
    heading: str


@attrs.frozen
class SheetStep:
    """Gives parts their words, in place of any before, `unless` that part still has words."""

    words: Mapping[SheetPart, tuple[Block, ...]]
    unless: SheetPart | None = None


@attrs.frozen
class Sheet:
    """A summary on at most `pages` pages.

    The first of the `steps` is always taken, and the others, the weightiest first, if they fit.
    """

    title: str
    key: str
    steps: tuple[SheetStep, ...]
    pages: int = 1


Node = Block | Heading | Anchor | Figure | Note | Panel | Glossary | Checklist | Sheet


@attrs.frozen
class Document:
    """`facts` are the players, time and age. `opening` stands before the table of contents."""

    title: str
    subtitle: str
    facts: tuple[str, ...] = ()
    credits: tuple[str, ...] = ()
    opening: tuple[Node, ...] = ()
    nodes: tuple[Node, ...] = ()
    has_contents: bool = False
    copies: int = 1

    @property
    def chapters(self) -> list[Heading]:
        found = (
            Heading(1, n.title, n.key) if isinstance(n, Sheet) else n for n in every(self.nodes)
        )
        return [node for node in found if isinstance(node, Heading) and node.level == 1]

    @property
    def headed(self) -> frozenset[str]:
        """The keys of the rules and rulings, which are worth a page number."""
        found = (node for node in every(self.nodes) if isinstance(node, Heading | Note))
        return frozenset(node.key for node in found if node.key)

    @property
    def marked(self) -> frozenset[str]:
        """The keys of what a reader would have to look up."""
        anchors = (node for node in every(self.nodes) if isinstance(node, Anchor))
        return self.headed | {anchor.key for anchor in anchors if anchor.is_term}

    @property
    def anchors(self) -> frozenset[str]:
        """The keys that a reference can lead to."""
        keyed = Heading | Anchor | Note | Sheet
        nodes = every((*self.opening, *self.nodes))
        return frozenset(node.key for node in nodes if isinstance(node, keyed) and node.key)


def every(nodes: Iterable[Node]) -> Iterator[Node]:
    """The nodes and those inside them, in reading order."""
    for node in nodes:
        yield node
        if isinstance(node, Panel):
            yield from every(node.nodes)
        elif isinstance(node, Listing):
            for item in node.items:
                yield from every(item)


def sentence(*parts: str | Run) -> Sentence:
    return Sentence(tuple(Run(part) if isinstance(part, str) else part for part in parts))


def paragraph(*parts: str | Run) -> Paragraph:
    return Paragraph((sentence(*parts),))


def listing(items: Iterable[str], numbered: bool = False) -> Listing:
    return Listing(tuple((paragraph(item),) for item in items), numbered)


def table(head: Sequence[str], rows: Iterable[Sequence[str]], caption: str = "") -> Table:
    cells = tuple(tuple(map(sentence, row)) for row in rows)
    return Table(tuple(map(sentence, head)), cells, sentence(caption) if caption else None)
