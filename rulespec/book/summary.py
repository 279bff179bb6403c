"""The rules in brief, for the back page and the player aid: an edition in, a sheet out.

A sheet comes in several versions, the fullest first, so that paper can take the one that fits.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence

import attrs

from rulespec.book import chapters, flow
from rulespec.book.document import Heading, Node, Sheet, paragraph, sentence
from rulespec.book.edition import Edition
from rulespec.english.text import Block, Listing, Paragraph, Ruling, Run, Table
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model.world import Named

_MOST_ROWS = 8
_MOST_COLUMNS = 4
_COURSE = ("setup", "play", "phase")


def is_main(named: Named) -> bool:
    """The setup and the play have chapters of their own, and need no other title."""
    return isinstance(named, ru.Routine) and named.role in ("setup", "play")


def run_in(title: str, blocks: Sequence[Block]) -> list[Block]:
    """The blocks, with the title in bold at the start of the first line."""
    lead = sentence(Run(f"{title}.", "strong"))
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
    """The aid has both sides of a sheet, and the summary one."""
    brief = _Brief(edition)
    setup = [] if aid else brief.setup()
    course, end = brief.course(told=True), brief.end(scoring=True)
    phases = brief.phases()
    versions = [
        [*setup, *brief.in_full(), *end, *brief.terms()],
        [*brief.in_full(), *end, *brief.terms()],
        [*brief.in_full(), *end],
        [*phases, *brief.actions(full=True), *end, *brief.terms()],
        [*phases, *brief.actions(full=True), *brief.triggers(), *end],
        [*phases, *brief.actions(full=True), *end],
        [*phases, *brief.actions(), *brief.triggers(), *end],
        [*phases, *brief.actions(), *end],
        [*phases, *brief.actions(full=True, main=True), *end],
        [*phases, *brief.actions(main=True), *end],
        [*phases, *brief.actions(main=True), *brief.end(scoring=False)],
        [*phases, *brief.action_names(), *brief.triggers(), *end],
        [*phases, *brief.action_names(), *brief.end(scoring=False)],
        [*course, *brief.actions(), *end],
        [*course, *brief.actions(), *brief.end(scoring=False)],
        [*brief.course(told=False), *brief.actions(), *brief.end(scoring=False)],
        [*brief.course(told=False), *brief.action_names(), *brief.end(scoring=False)],
    ]
    title = edition.say("aid" if aid else "summary")
    return Sheet(title, "book--summary", tuple(map(tuple, versions)), 2 if aid else 1)


class _Brief:
    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        self.chapters = chapters.arrange(edition)
        self.order = [named for chapter in self.chapters for named in chapter.items]
        self.routines = [named for named in self.order if isinstance(named, ru.Routine)]
        self._told: dict[Named, list[Block]] = {}
        self.summary = functools.cache(edition.english.summary)
        self.ending = [n for c in self.chapters if c.role == "end" for n in c.items]

    def headed(self, word: str, nodes: Iterable[Node]) -> list[Node]:
        found = list(nodes)
        return [Heading(2, self.edition.say(word)), *found] if found else []

    def told(self, items: Iterable[Named]) -> list[Block]:
        return [block for named in items for block in self._passage(named)]

    def _passage(self, named: Named) -> list[Block]:
        if named not in self._told:
            passage = self.edition.passages[named]
            blocks = without_notes(passage.blocks)
            if blocks and passage.needs_title and not is_main(named):
                blocks = run_in(self.edition.title(named), blocks)
            self._told[named] = blocks if all(map(_is_small, blocks)) else []
        return self._told[named]

    def setup(self) -> list[Node]:
        return self.headed("setup", self.told(r for r in self.routines if r.role == "setup"))

    def phases(self) -> list[Node]:
        found = (routine for routine in self.routines if routine.role in ("play", "phase"))
        return self.headed("course", self.told(found))

    def triggers(self) -> list[Node]:
        return self.headed("more_rules", self.told(r for r in self.routines if r.event))

    def in_full(self) -> list[Node]:
        others = self.told(r for r in self.routines if r.role == "rule")
        return [*self.phases(), *self.actions(full=True), *self.headed("more_rules", others)]

    def course(self, told: bool) -> list[Node]:
        found = flow.stages(self.edition)
        return self.headed("course", [flow.outline(self.edition, found, told)] if found else [])

    def actions(self, full: bool = False, main: bool = False) -> list[Node]:
        """The `main` ones are those of the chapter that has the most, and the rules they share."""
        found = [routine for routine in self.routines if routine.role in ("action", "menu")]
        if main:
            most = max(self.chapters, key=lambda chapter: len(set(chapter.items) & set(found)))
            found = [r for r in self.routines if r in most.items and r.role not in _COURSE]
        if full:
            return self.headed("actions", self.told(found))
        lines = [
            run_in(self.edition.title(one), [Paragraph((self.summary(one),))])[0] for one in found
        ]
        return self.headed("actions", lines)

    def action_names(self) -> list[Node]:
        titles = [self.edition.title(one) for one in self.routines if one.role == "action"]
        return self.headed("actions", [paragraph(" · ".join(titles))] if titles else [])

    def end(self, scoring: bool) -> list[Node]:
        wanted = (n for n in self.ending if scoring or not isinstance(n, ru.Define | ru.Table))
        return self.headed("game_end", self.told(wanted))

    def terms(self) -> list[Node]:
        kinds = ru.Define | ru.Table | ru.Ranking
        found = (n for n in self.order if isinstance(n, kinds) and n not in self.ending)
        return self.headed("terms", self.told(found))


def _is_small(block: Block) -> bool:
    if not isinstance(block, Table):
        return True
    return len(block.rows) <= _MOST_ROWS and len(block.head) <= _MOST_COLUMNS
