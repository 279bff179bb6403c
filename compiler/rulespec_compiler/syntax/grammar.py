"""Runs Lark's LALR parser over the words of one line: a parse tree, or where it got stuck.

Lexing is contextual. A word is a keyword where the parser can use that keyword, and a name
elsewhere. Where it could be either, the keyword is tried first and the name if that soon fails,
so a new keyword never takes a name away from an old file.
"""

from __future__ import annotations

import functools
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import lark

from rulespec_compiler import cache
from rulespec_compiler.syntax.words import RESERVED, Word

STARTS = (
    *("declaration", "statement", "note", "credit", "field", "row", "when_empty", "part"),
    *("criterion", "ability", "change", "cell"),
)
END = "$END"

_TABLES = cache.Shelf("parser", 10_000_000)

# The longest run of keywords that could turn out to start with a name is `far as possible`.
_SECOND_THOUGHTS = 3
_MOST_REREAD = 20_000


class Leaf:
    """A word in a parse tree. `type` is the terminal that it was read as."""

    __slots__ = ("type", "word")

    def __init__(self, terminal: str, word: Word | None) -> None:
        self.type = terminal
        self.word = word


ParseTree = lark.Tree[Any]


@attrs.frozen
class Stuck:
    """The terminals that were read. The word after them, or the line's end, did not fit."""

    start: str
    read: tuple[str, ...]

    def expected(self) -> set[str]:
        """What would have fitted: keywords and signs as spelt, other terminals in capitals."""
        parser = _begin(self.start)
        for terminal in self.read:
            _feed(parser, terminal, None)
        spellings = {name: text for text, name in _terminals().items()}
        return {spellings.get(name, name) for name in parser.accepts()}


def parse(words: Sequence[Word], start: str) -> ParseTree | Stuck:
    names: set[int] = set()
    furthest: Stuck | None = None
    while True:
        doubts: list[int] = []
        result = _attempt(words, start, names, doubts)
        if not isinstance(result, Stuck):
            return result
        if furthest is None or len(result.read) > len(furthest.read):
            furthest = result
        is_recent = doubts and doubts[-1] >= len(result.read) - _SECOND_THOUGHTS
        if not is_recent or len(names) > 50 or len(names) * len(words) > _MOST_REREAD:
            return furthest
        names.add(doubts[-1])


@functools.cache
def first_words(start: str) -> frozenset[str]:
    """What a line of this family can begin with."""
    return frozenset(Stuck(start, ()).expected())


def _attempt(
    words: Sequence[Word], start: str, names: set[int], doubts: list[int]
) -> ParseTree | Stuck:
    """Reads the words at `names` as names, and adds to `doubts` those that might have been."""
    parser, terminals = _begin(start), _terminals()
    read: list[str] = []
    try:
        for index, word in enumerate(words):
            terminal = terminals.get(word.text, word.kind)
            if word.kind == "NAME":
                choices = parser.choices()
                if "WORD" in choices:
                    terminal = "WORD"
                elif terminal != "NAME" and word.text not in RESERVED:
                    if terminal not in choices or index in names:
                        terminal = "NAME"
                    elif "NAME" in choices:
                        doubts.append(index)
            _feed(parser, terminal, word)
            read.append(terminal)
        tree: ParseTree = _feed(parser, END, None)
    except lark.UnexpectedToken:
        return Stuck(start, tuple(read))
    return tree


def _begin(start: str) -> Any:
    return _lark().parse_interactive("", start)


def _feed(parser: Any, terminal: str, word: Word | None) -> Any:
    leaf: Any = Leaf(terminal, word)
    return parser.parser_state.feed_token(leaf, terminal == END)


@functools.cache
def _terminals() -> dict[str, str]:
    return {terminal.pattern.value: terminal.name for terminal in _lark().terminals}


@functools.cache
def _lark() -> lark.Lark:
    return load()


def load() -> lark.Lark:
    """The parser, from the cache if its tables are there. Building them is slow."""
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    key = cache.key_of(grammar, STARTS, lark.__version__, sys.version_info[:2])
    if kept := _TABLES.read(key):
        loaded: lark.Lark = lark.Lark.load(io.BytesIO(kept))
        return loaded
    parser = lark.Lark(
        grammar,
        parser="lalr",
        lexer="basic",
        start=list(STARTS),
        keep_all_tokens=True,
        maybe_placeholders=False,
    )
    tables = io.BytesIO()
    parser.save(tables)
    _TABLES.write(key, tables.getvalue())
    return parser
