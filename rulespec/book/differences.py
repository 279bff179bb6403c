"""How one passage differs from its earlier self: both in, the edits in words out.

What is new stands in bold. A passage that is mostly new is given whole.
"""

from __future__ import annotations

import difflib
import itertools
import textwrap
from collections.abc import Iterable, Iterator, Sequence

import attrs

from rulespec.book.document import Node, Panel, paragraph, sentence
from rulespec.book.theme import Theme
from rulespec.english.text import Block, Listing, Paragraph, Ruling, Run, Sentence, Table, plain

_LONGEST_QUOTE = 60
_ALIKE = 0.5

_Unit = tuple[Block, ...]


def lines(blocks: Iterable[Block]) -> Iterator[str]:
    """Each sentence, ruling and row."""
    for block in blocks:
        match block:
            case Paragraph():
                yield from map(str, block.sentences)
            case Ruling():
                yield block.text
            case Listing():
                for item in block.items:
                    yield from lines(item)
            case Table():
                yield from (" | ".join(map(str, row)) for row in (block.head, *block.rows))


def edits(theme: Theme, old: Sequence[Block], new: Sequence[Block]) -> Iterator[Node]:
    was, now = list(_units(old)), list(_units(new))
    matcher = difflib.SequenceMatcher(a=[*map(plain, was)], b=[*map(plain, now)], autojunk=False)
    found = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"]
    # A new opening sentence and a new list under it make sense only together.
    is_recast = any(
        tag == "replace" and _opens_a_list(blocks, span)
        for tag, i, j, k, m in found
        for blocks, span in ((old, was[i:j]), (new, now[k:m]))
    )
    if is_recast or not found:
        yield paragraph(theme.say("now_reads"))
        yield Panel("term", tuple(_marked(new, list(lines(old)))))
        return
    has_order = any(isinstance(block, Listing) and block.numbered for block in new)
    for i, j, k, m in (part for _, *edit in found for part in _parted(was, now, *edit)):
        where = theme.say("add")
        if has_order and not all(isinstance(unit[0], Ruling) for unit in now[k:m]):
            where = _position(theme, now[:k], now[m:])
        elif lead := _lead_of(new, now[k:m]):
            where = theme.say("add_to_list", lead=_quote([lead]))
        yield from _edit(theme, was[i:j], now[k:m], where)


def _parted(
    was: list[_Unit], now: list[_Unit], i: int, j: int, k: int, m: int
) -> list[tuple[int, int, int, int]]:
    """An edit, with the wholly new steps at its ends as edits of their own."""
    known = [line for unit in was[i:j] for line in lines(unit)]
    fresh = [not any(nearest(line, known) for line in lines(unit)) for unit in now[k:m]]
    # A ruling on the last step stands after the list, and moves into it when a step is added.
    spare = (m - k) - sum(not isinstance(unit[0], Ruling) for unit in was[i:j])
    if all(fresh) or spare <= 0:
        return [(i, j, k, m)]
    last = min(fresh[::-1].index(False), spare)
    start, end = k + min(fresh.index(False), spare - last), m - last
    parts = [(i, i, k, start), (i, j, start, end), (j, j, end, m)]
    return [part for part in parts if part[2] < part[3]]


def _units(blocks: Iterable[Block]) -> Iterator[_Unit]:
    """Each step of a list, and each other block."""
    for block in blocks:
        yield from block.items if isinstance(block, Listing) else [(block,)]


def _opens_a_list(blocks: Sequence[Block], units: list[_Unit]) -> bool:
    pairs = itertools.pairwise(blocks)
    leads = (one for one, after in pairs if isinstance(after, Listing | Table))
    return len(units) > 1 and any(unit[0] is lead for lead in leads for unit in units)


def _lead_of(blocks: Sequence[Block], units: list[_Unit]) -> Paragraph | None:
    """The sentence that opens the list in which these are items."""
    for one, after in itertools.pairwise(blocks):
        items = after.items if isinstance(after, Listing) else ()
        if isinstance(one, Paragraph) and any(unit in items for unit in units):
            return Paragraph(one.sentences[-1:])
    return None


def _quote(blocks: Iterable[Block]) -> str:
    return textwrap.shorten(next(lines(blocks)).rstrip(".:"), _LONGEST_QUOTE, placeholder="…")


def _position(theme: Theme, before: list[_Unit], after: list[_Unit]) -> str:
    earlier = [unit for unit in before if isinstance(unit[0], Paragraph)]
    if not earlier:
        return theme.say("add_first")
    if not any(isinstance(unit[0], Paragraph) for unit in after):
        return theme.say("add_last")
    return theme.say("add_after", step=_quote(earlier[-1]))


def _edit(theme: Theme, was: list[_Unit], now: list[_Unit], where: str) -> Iterator[Node]:
    say = theme.say
    old, new = ([block for unit in units for block in unit] for units in (was, now))
    before, after = list(lines(old)), list(lines(new))
    if not new:
        yield from (paragraph(say("leave_out")), Panel("term", tuple(old)))
    elif not old:
        yield from (paragraph(where), Panel("term", tuple(new)))
    elif len(old) == len(new) == 1 and isinstance(old[0], Table) and isinstance(new[0], Table):
        yield from _rows(theme, old[0], new[0])
    elif all(isinstance(block, Paragraph | Ruling) for block in (*old, *new)):
        # One sentence that stays, at either end, says where in the rule the change is.
        while len(before) > 2 and len(after) > 2 and before[:2] == after[:2]:
            del before[0], after[0]
        while len(before) > 1 and len(after) > 1 and before[-1] == after[-1]:
            del before[-1], after[-1]
        runs = (run for line in after for run in (Run(" "), *_bolded(line, before).runs))
        row = sentence(" ".join(before)), sentence(*itertools.islice(runs, 1, None))
        yield Table((sentence(say("was")), sentence(say("now"))), (row,), keys=0)
    else:
        yield paragraph(say("replace", step=_quote(old)))
        yield Panel("term", tuple(_marked(new, before)))


def _bare(line: str) -> list[str]:
    return [word.strip(".,:;").lower() for word in line.split(" ")]


def nearest(line: str, known: Iterable[str]) -> difflib.SequenceMatcher[str] | None:
    """Its words matched with those of the most similar known line, if any is similar."""
    words = _bare(line)
    matchers = (difflib.SequenceMatcher(a=_bare(one), b=words, autojunk=False) for one in known)
    best = max(matchers, key=lambda matcher: matcher.ratio(), default=None)
    return best if best and best.ratio() >= _ALIKE else None


def _bolded(line: str, known: Sequence[str]) -> Sentence:
    words, best = line.split(" "), nearest(line, known)
    if not best:
        return sentence(Run(line, "strong"))
    runs = [
        Run(" ".join(words[k:m]), "plain" if tag == "equal" else "strong")
        for tag, _, _, k, m in best.get_opcodes()
        if k < m
    ]
    return sentence(*[part for run in runs for part in (" ", run)][1:])


def _marked(blocks: Iterable[Block], known: Sequence[str]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield Paragraph(tuple(_bolded(str(one), known) for one in block.sentences))
        elif isinstance(block, Listing):
            items = tuple(tuple(_marked(item, known)) for item in block.items)
            yield attrs.evolve(block, items=items)
        else:
            yield block


def _rows(theme: Theme, old: Table, new: Table) -> Iterator[Block]:
    """The cells and rows that are new or differ, and the names of those that are gone."""

    def words(row: Sequence[object]) -> tuple[str, ...]:
        return tuple(map(str, row))

    is_alike = words(old.head) == words(new.head)
    was = {words(row[: old.keys]): words(row) for row in old.rows} if is_alike else {}
    known = {words(row) for row in old.rows} if is_alike else set()
    rows = [row for row in new.rows if words(row) not in known]
    if new.is_read_down and any(words(row[: new.keys]) not in was for row in rows):
        # Where a new row stands is part of the rule.
        bold = {row: tuple(sentence(Run(str(x), "strong")) for x in row) for row in rows}
        yield paragraph(theme.say("now_reads"))
        yield attrs.evolve(new, rows=tuple(bold.get(row, row) for row in new.rows))
        return
    # In a wide row the cell that changed would be hard to find.
    is_wide = len(new.head) - new.keys > 1 and len(was) == len(old.rows)
    edited = [row for row in rows if is_wide and words(row[: new.keys]) in was]
    cells = [
        (*row[: new.keys], head, sentence(before), sentence(Run(str(cell), "strong")))
        for row in edited
        for head, before, cell in zip(new.head, was[words(row[: new.keys])], row, strict=True)
        if before != str(cell)
    ]
    if cells:
        heads = (sentence(theme.say(word)) for word in ("what", "was", "now"))
        yield Table((*new.head[: new.keys], *heads), tuple(cells), keys=new.keys + 1)
    whole = [row for row in rows if row not in edited]
    is_reordered = not rows and len(old.rows) == len(new.rows)
    if whole or is_reordered:
        yield paragraph(theme.say("rows_new" if is_wide and whole else "rows_changed"))
        yield attrs.evolve(new, rows=tuple(whole) or new.rows)
    kept = {words(row[: new.keys]) for row in new.rows}
    if gone := [key for row in old.rows if (key := words(row[: old.keys])) not in kept]:
        yield paragraph(
            theme.say("rows_gone", rows="; ".join(", ".join(key).rstrip(".") for key in gone))
        )
