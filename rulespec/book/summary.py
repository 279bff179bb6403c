"""The rules in brief, for the back page and the player aid: an edition in, a sheet out.

It follows the book's chapters. It starts as an outline, and says in which order more should be
told, so that each paper takes as much as it has room for.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence

import attrs

from rulespec.book import chapters, flow
from rulespec.book.chapters import Chapter
from rulespec.book.document import Sheet, SheetPart, SheetStep, paragraph, sentence
from rulespec.book.edition import Edition
from rulespec.english.text import Block, Listing, Paragraph, Ruling, Run, Table, plain
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model.world import Named

_MOST_ROWS = 8
_MOST_COLUMNS = 4
_LEAST_LEFT = 0.35
_MOST_LEFT = 0.8

_Words = dict[SheetPart, tuple[Block, ...]]


def is_main(named: Named) -> bool:
    """The setup and the play have chapters of their own, and need no other title."""
    return isinstance(named, ru.Routine) and named.role in ("setup", "play")


def run_in(title: str, blocks: Sequence[Block]) -> list[Block]:
    """The blocks, with the title in bold at the start of the first line."""
    lead = sentence(Run(title if title.endswith(("!", "?", ".")) else f"{title}.", "strong"))
    if blocks and isinstance(blocks[0], Paragraph):
        return [Paragraph((lead, *blocks[0].sentences)), *blocks[1:]]
    return [Paragraph((lead,)), *blocks]


def without_notes(blocks: Iterable[Block]) -> list[Block]:
    """The rule alone, with no prose or rulings."""
    found: list[Block] = []
    for block in blocks:
        if isinstance(block, Paragraph):
            kept = tuple(one for one in block.sentences if not one.is_prose)
            found += [Paragraph(kept)] if kept else []
        elif isinstance(block, Listing):
            items = tuple(filter(None, (tuple(without_notes(item)) for item in block.items)))
            found.append(attrs.evolve(block, items=items))
        elif not isinstance(block, Ruling):
            found.append(block)
    return found


def sheet(edition: Edition, aid: bool = False) -> Sheet:
    """The aid has both sides of a sheet and no setup, and the summary one side."""
    brief = _Brief(edition)
    first, *others = map(SheetStep, brief.outline_and_chapters())
    last = [brief.full([effect]) for effect in brief.effects] if aid else [brief.setup()]
    steps = [*others, *brief.details(), *map(SheetStep, last)]
    title = edition.say("aid" if aid else "summary")
    return Sheet(title, "book--summary", (first, *(s for s in steps if s.words)), 2 if aid else 1)


def _has_role(named: Named, *roles: str) -> bool:
    return isinstance(named, ru.Routine) and named.role in roles


def _is_a_move(named: Named) -> bool:
    """What a player does, or has happen to them."""
    return isinstance(named, ru.Routine) and (named.role == "action" or named.event is not None)


def _is_term(named: Named) -> bool:
    return isinstance(named, ru.Define | ru.Table | ru.Ranking)


def _is_small(block: Block) -> bool:
    if not isinstance(block, Table):
        return True
    return len(block.rows) <= _MOST_ROWS and len(block.head) <= _MOST_COLUMNS


class _Brief:
    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        self.chapters = chapters.arrange(edition)
        self.told, self.brief = functools.cache(self._told), functools.cache(self._brief)
        self.parts = {
            named: SheetPart((number, at), chapter.title)
            for number, chapter in enumerate(self.chapters)
            for at, named in enumerate(chapter.items)
        }
        self.playing = self.items("play", "rules")
        self.scoring = [n for n in self.items("end") if isinstance(n, ru.Define | ru.Table)]
        # What a card does is on the card, so it comes last, and only on the aid.
        effects = {call.routine for call in edition.rules.effects.values()}
        rules = (named for named in self.playing if _has_role(named, "action", "menu", "rule"))
        self.rules = [named for named in rules if named not in effects]
        self.effects = [named for named in self.playing if named in effects]

    def outline_and_chapters(self) -> Iterator[_Words]:
        """The first is the least that a sheet can say."""
        end = (named for named in self.items("end") if named not in self.scoring)
        yield self.outline(False) | self.names() | self.full(end)
        yield self.outline(True)
        yield self.full(named for named in self.playing if _has_role(named, "play", "phase"))
        # The first chapter with actions is the heart of a turn. The others are told whole or not.
        heart = [one for one in self.chapters if self.moves(one)][:1]
        yield from (self.chapter(one, self.moves(one)) for one in heart)
        wanted = [*self.scoring, *(named for one in heart for named in one.items)]
        yield from (self.full([named]) for named in wanted if self.has_a_table(named))
        untold = sorted(self.chapters, key=lambda one: one in heart or not self.moves(one))
        yield from (self.chapter(one, self.rules) for one in untold)

    def details(self) -> Iterator[SheetStep]:
        terms = [named for named in (*self.playing, *self.items("components")) if _is_term(named)]
        rules = (named for named in self.rules if not _has_role(named, "menu"))
        tables = filter(self.has_a_table, terms)
        for named in dict.fromkeys([*self.scoring, *tables, *rules, *terms]):
            chapter = self.chapters[self.parts[named].order[0]]
            yield SheetStep(self.full([named]), unless=self.list_of(chapter))

    def setup(self) -> _Words:
        return self.full(n for n in self.items("setup") if isinstance(n, ru.Routine) or _is_term(n))

    def items(self, *roles: str) -> list[Named]:
        return [named for one in self.chapters if one.role in roles for named in one.items]

    def _told(self, named: Named) -> tuple[Block, ...]:
        passage = self.edition.passages[named]
        blocks = without_notes(passage.blocks)
        if blocks and passage.needs_title and not is_main(named):
            blocks = run_in(self.edition.title(named), blocks)
        return tuple(blocks) if all(map(_is_small, blocks)) else ()

    def full(self, items: Iterable[Named]) -> _Words:
        found = (named for named in items if not isinstance(named, ru.Section))
        return {self.parts[named]: blocks for named in found if (blocks := self.told(named))}

    def has_a_table(self, named: Named) -> bool:
        return _is_term(named) and any(isinstance(block, Table) for block in self.told(named))

    def chapter(self, chapter: Chapter, wanted: Iterable[Named]) -> _Words:
        """Its wanted rules in brief, in place of the names of its actions."""
        found = (n for n in wanted if n in chapter.items and isinstance(n, ru.Routine))
        step = {self.parts[routine]: self.brief(routine) for routine in found}
        return step and step | {self.list_of(chapter): ()}

    def _brief(self, routine: ru.Routine) -> tuple[Block, ...]:
        """A rule is cut short only if that saves much, and leaves much."""
        whole, short = self.told(routine), Paragraph((self.edition.english.summary(routine),))
        share = len(str(short)) / len(plain(whole)) if whole else None
        if routine.role != "menu" and share and not _LEAST_LEFT < share < _MOST_LEFT:
            return whole
        return tuple(run_in(self.edition.title(routine), [short]))

    def outline(self, told: bool) -> _Words:
        """It stands in the place of the play, until there is room for that."""
        play, stages = self.edition.routine("play"), flow.stages(self.edition)
        if play not in self.parts or not stages:
            return {}
        return {self.parts[play]: (flow.outline(self.edition, stages, told),)}

    def moves(self, chapter: Chapter) -> list[Named]:
        return [named for named in chapter.items if _is_a_move(named) and named in self.rules]

    def list_of(self, chapter: Chapter) -> SheetPart:
        return SheetPart((self.chapters.index(chapter), len(chapter.items)), chapter.title)

    def names(self) -> _Words:
        titles = (
            (one, ", ".join(map(self.edition.title, self.moves(one)))) for one in self.chapters
        )
        return {
            self.list_of(one): (paragraph(self.edition.say("see_the_rules", rules=said)),)
            for one, said in titles
            if said
        }
