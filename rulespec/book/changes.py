"""What a variant changes: the game with and without it in, only the words that differ out.

It compares the two rulebooks passage by passage, so whatever alters the one is on the sheet.
"""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Iterator, Sequence

import attrs

from rulespec.book import chapters, summary
from rulespec.book.document import Document, Heading, Node, Panel, paragraph, sentence
from rulespec.book.edition import Edition
from rulespec.book.rulebook import subtitle
from rulespec.english import grammar
from rulespec.english.text import Block, Listing, Paragraph, Ruling, Run, Table, plain
from rulespec.game import load
from rulespec_compiler.diagnostics import UsageError
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model.world import Kind


@attrs.frozen
class _Topic:
    title: str
    blocks: tuple[Block, ...]
    group: str


def changes(edition: Edition) -> Document:
    game, say = edition.game, edition.say
    if not game.assembled.variants and not game.settings:
        raise UsageError(
            f"{game.title} is no variant, so nothing changes. "
            "Name a variant as the game, or add one with `--with`."
        )
    base = Edition(load(game.rules.span.source.path), edition.theme, edition.width)
    old, new = dict(_topics(base)), dict(_topics(edition))
    was, now = old.pop("").blocks, new.pop("").blocks
    opening = [*_own_words(was, now), paragraph(say("based_on", game=base.rules.title))]
    nodes: list[Node] = [block for block in now if isinstance(block, Ruling) and block not in was]
    if lost := [line for line in _lines(was) if line not in set(_lines(now))]:
        nodes += [paragraph(say("leave_out")), Panel("term", (paragraph(" ".join(lost)),))]
    group = None
    for key, topic in new.items():
        if found := list(_difference(edition, old.get(key), topic)):
            nodes += [Heading(1, topic.group, f"group--{key}")] if topic.group != group else []
            nodes += found
            group = topic.group
    if gone := [topic.title for key, topic in old.items() if key not in new and topic.blocks]:
        nodes += [Heading(1, say("removed"), "book--removed"), paragraph("; ".join(gone) + ".")]
    return Document(
        edition.rules.title,
        subtitle(edition, "changes"),
        edition.facts,
        opening=(Panel("goal", tuple(opening)),),
        nodes=tuple(nodes) or (paragraph(say("no_changes")),),
    )


def _own_words(was: Sequence[Block], now: Sequence[Block]) -> Iterator[Block]:
    known = set(_lines(was))
    for block in now:
        fresh = isinstance(block, Paragraph) and [s for s in block.sentences if str(s) not in known]
        if fresh:
            yield Paragraph(tuple(fresh))


def _topics(edition: Edition) -> Iterator[tuple[str, _Topic]]:
    """All that the rulebook says of play, by a key that two versions of a game share."""
    english, say = edition.english, edition.say
    yield "", _Topic("", english.notes(edition.rules.notes), "")
    facts = (paragraph(" · ".join(edition.facts)),)
    yield "book--facts", _Topic(say("players_column"), facts, say("components"))
    box = tuple(paragraph(f"{english.component(kind)}.") for kind in edition.components)
    yield "book--box", _Topic(say("box"), box, say("components"))
    for kind in edition.rules.declarations:
        if isinstance(kind, Kind) and (catalogue := english.catalogue(kind)):
            title = grammar.capital(edition.names.kinds(kind))
            blocks = (attrs.evolve(catalogue, caption=None),)
            yield f"appendix--{english.key(kind)}", _Topic(title, blocks, say("components"))
    for chapter in chapters.arrange(edition):
        group = say("components") if chapter.role == "components" else chapter.title
        for named in chapter.items:
            passage = edition.passages[named]
            title = say("winning") if named is edition.rules.winner else edition.title(named)
            title = say("game_end") if isinstance(named, ru.Ending) else title
            title = group if summary.is_main(named) else title
            yield passage.key, _Topic(title, passage.blocks, group)
    yield "book--conventions", _Topic(say("conventions"), english.conventions(), say("conventions"))
    yield "book--limits", _Topic(say("limits"), english.program_limits(), say("limits"))


def _lines(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Paragraph():
                yield from map(str, block.sentences)
            case Ruling():
                yield block.text
            case Listing():
                for item in block.items:
                    yield from _lines(item)
            case Table():
                yield from (" | ".join(map(str, row)) for row in (block.head, *block.rows))


def _units(blocks: Iterable[Block]) -> Iterator[tuple[Block, ...]]:
    """Each step of a list, and each other block."""
    for block in blocks:
        yield from block.items if isinstance(block, Listing) else [(block,)]


def _difference(edition: Edition, old: _Topic | None, new: _Topic) -> Iterator[Node]:
    if plain(old.blocks if old else ()) == plain(new.blocks):
        return
    if not old or not old.blocks:
        yield Heading(2, edition.say("added", title=new.title))
        yield from new.blocks
        return
    yield from [Heading(2, new.title)] if new.title != new.group else []
    was, now = list(_units(old.blocks)), list(_units(new.blocks))
    matcher = difflib.SequenceMatcher(a=[*map(plain, was)], b=[*map(plain, now)], autojunk=False)
    edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"]
    has_order = any(isinstance(block, Listing) and block.numbered for block in new.blocks)
    for _, i, j, k, m in edits:
        earlier = [unit for unit in now[:k] if isinstance(unit[0], Paragraph)]
        where = edition.say("add")
        if has_order and not all(isinstance(unit[0], Ruling) for unit in now[k:m]):
            step = next(_lines(earlier[-1])).rstrip(".:") if earlier else None
            where = edition.say("add_after", step=step) if step else edition.say("add_first")
        yield from _edit(edition, was[i:j], now[k:m], where)
    if not edits:
        yield from (paragraph(edition.say("now_reads")), Panel("term", new.blocks))


def _edit(
    edition: Edition, was: list[tuple[Block, ...]], now: list[tuple[Block, ...]], where: str
) -> Iterator[Node]:
    say = edition.say
    old, new = ([block for unit in units for block in unit] for units in (was, now))
    if not new:
        yield from (paragraph(say("leave_out")), Panel("term", tuple(old)))
    elif not old:
        yield from (paragraph(where), Panel("term", tuple(new)))
    elif len(old) == len(new) == 1 and isinstance(old[0], Table) and isinstance(new[0], Table):
        yield from _rows(edition, old[0], new[0])
    elif all(isinstance(block, Paragraph | Ruling) for block in (*old, *new)):
        before, after = list(_lines(old)), list(_lines(new))
        # One sentence that stays, at either end, says where in the rule the change is.
        while len(before) > 2 and len(after) > 2 and before[:2] == after[:2]:
            del before[0], after[0]
        while len(before) > 1 and len(after) > 1 and before[-1] == after[-1]:
            del before[-1], after[-1]
        marked = (Run(f"{line} ", "plain" if line in before else "strong") for line in after)
        row = sentence(" ".join(before)), sentence(*marked)
        yield Table((sentence(say("was")), sentence(say("now"))), (row,), keys=0)
    else:
        yield paragraph(say("replace", step=next(_lines(old)).rstrip(".:")))
        yield Panel("term", tuple(_marked(new, set(_lines(new)) - set(_lines(old)))))


def _marked(blocks: Iterable[Block], fresh: set[str]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield Paragraph(
                tuple(
                    sentence(Run(str(one), "strong" if str(one) in fresh else "plain"))
                    for one in block.sentences
                )
            )
        elif isinstance(block, Listing):
            items = tuple(tuple(_marked(item, fresh)) for item in block.items)
            yield attrs.evolve(block, items=items)
        else:
            yield block


def _rows(edition: Edition, old: Table, new: Table) -> Iterator[Block]:
    """The rows that are new or differ, and the names of those that are gone."""

    def words(row: Sequence[object]) -> tuple[str, ...]:
        return tuple(map(str, row))

    known = {words(row) for row in old.rows} if words(old.head) == words(new.head) else set()
    if rows := tuple(row for row in new.rows if words(row) not in known):
        yield paragraph(edition.say("rows_changed"))
        yield attrs.evolve(new, rows=rows)
    elif len(old.rows) == len(new.rows):
        yield from (paragraph(edition.say("now_reads")), new)
    kept = {words(row[: new.keys]) for row in new.rows}
    if gone := [key for row in old.rows if (key := words(row[: old.keys])) not in kept]:
        yield paragraph(edition.say("rows_gone", rows="; ".join(map(", ".join, gone))))
