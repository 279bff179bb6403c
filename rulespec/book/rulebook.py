"""The whole rulebook: an edition in, a document out.

Each rule is told once. Only the glossary and the summary repeat anything, and rulings stand beside
the rule that they settle, apart from those about the game as a whole or its components.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence

from rulespec.book import chapters, flow, keys, paths, shown, summary
from rulespec.book.document import (
    Anchor,
    Checklist,
    Document,
    Heading,
    Node,
    Panel,
    Sheet,
    paragraph,
    sentence,
)
from rulespec.book.edition import Edition
from rulespec.book.glossary import Index
from rulespec.book.rulings import Rulings
from rulespec.english import grammar
from rulespec.english.text import Block, Listing, Table, sentences
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model.world import Grid, Kind, Named, PlaceFamily


def rulebook(edition: Edition, played: bool = True) -> Document:
    """Without `played`, nothing runs: the book has the rules alone, and no play is shown."""
    with shown.shown(edition) if played else contextlib.nullcontext(shown.Shown) as wait:
        # The summary needs all the words, which are found while the game is played.
        sheet = summary.sheet(edition)
        return _Writer(edition, wait).document(sheet)


class _Writer:
    def __init__(self, edition: Edition, wait: Callable[[], shown.Shown]) -> None:
        self.edition = edition
        self.shown = functools.cache(wait)
        self.say = edition.say
        self.english = edition.english
        self.where = self.chapter_title = ""
        self.by_players = list(filter(self.has_a_row_for_each_count, edition.passages))
        self.index, self.rulings = Index(edition), Rulings(edition.theme)

    def document(self, sheet: Sheet) -> Document:
        edition = self.edition
        opening = tuple(self.opening())
        nodes: list[Node] = []
        for chapter in chapters.arrange(edition):
            nodes += self.chapter(chapter)
        nodes += self.titled("conventions", self.english.conventions())
        examples = self.titled("examples", self.shown().examples)
        nodes += [Panel("gallery", tuple(examples))] if examples else []
        nodes += self.titled("sample", self.shown().sample_round)
        nodes += self.titled("rulings", self.rulings.chapter())
        limits = list(self.english.program_limits())
        nodes += self.titled("limits", limits and [paragraph(self.say("limits_opening")), *limits])
        nodes += self.titled("appendix", self.appendix())
        nodes += self.titled("glossary", self.index.chapter())
        nodes.append(sheet)
        return Document(
            edition.rules.title,
            edition.subtitle("rules"),
            edition.facts,
            edition.credits,
            opening,
            tuple(nodes),
            has_contents=True,
        )

    def titled(self, word: str, nodes: Iterable[Node]) -> list[Node]:
        found = list(nodes)
        return [Heading(1, self.say(word), f"book--{word}"), *found] if found else []

    def opening(self) -> Iterator[Node]:
        edition = self.edition
        goal = self.rulings.set_aside(self.say("whole_game"), self.english.goal())
        if not goal and edition.rules.winner in edition.passages:
            goal = summary.without_notes(edition.passages[edition.rules.winner].blocks)
        if goal:
            yield Heading(1, self.say("goal"), "book--goal")
            yield Panel("goal", tuple(goal))
        if edition.game.settings:
            chosen = [edition.rules.settings[name] for name in sorted(edition.game.settings)]
            said = [
                f"{edition.names.label(one)}: {edition.names.value(one.value, one.type)}"
                for one in chosen
            ]
            yield paragraph(self.say("settings", settings="; ".join(said)) + ".")

    # ---- Passages

    def numbered(self, blocks: Iterable[Block]) -> list[Node]:
        return self.rulings.numbered(self.where, blocks)

    def passage(self, named: Named, headed: bool = False) -> list[Node]:
        """A passage that needs a title gets a heading, or else a bold one in its first line."""
        passage, title = self.edition.passages[named], self.edition.title(named)
        blocks: Sequence[Block] = passage.blocks
        if isinstance(named, Kind):
            several = (
                len(named.ids) > 1
                or self.edition.rules.world.things[min(named.ids, default=0)].count > 1
            )
            about = grammar.capital(self.edition.names.kinds(named)) if several else title
            blocks = self.rulings.set_aside(about, blocks)
            if (first := next(sentences(blocks), None)) and first.is_prose:
                blocks = summary.run_in(about, blocks)
        if not blocks:
            return []
        self.where = title if headed else self.where
        self.index.add(named, blocks, self.chapter_title)
        if headed:
            return [Heading(2, title, passage.key), *self.numbered(blocks)]
        is_chapter = isinstance(named, ru.Section) or summary.is_main(named)
        if passage.needs_title and not is_chapter:
            blocks = summary.run_in(title, blocks)
        is_term = not isinstance(named, Kind | Grid | PlaceFamily | ru.Track)
        return [Anchor(passage.key, is_term), *self.numbered(blocks)]

    def illustrated(self, named: Named) -> Iterator[Node]:
        yield from self.passage(named)
        if isinstance(named, Kind):
            yield from keys.figures(self.edition, named)
        elif isinstance(named, Grid):
            yield from paths.figures(self.edition, named)

    # ---- Chapters

    def chapter(self, chapter: chapters.Chapter) -> Iterator[Node]:
        self.where = self.chapter_title = chapter.title
        yield Heading(1, chapter.title, f"chapter--{self.slug(chapter)}")
        if chapter.role == "components":
            yield from self.components(chapter)
            return
        figure = flow.diagram(self.edition) if chapter.role == "play" else None
        terms: list[Node] = []
        has_rules = any(isinstance(n, ru.Routine) for n in chapter.items if n not in chapter.terms)
        for named in chapter.items:
            is_routine = isinstance(named, ru.Routine)
            if named in self.by_players:
                continue
            is_aside = has_rules and isinstance(named, Kind | PlaceFamily | ru.Track)
            if is_aside or (named in chapter.terms and not is_routine):
                terms += self.passage(named)
                continue
            yield from [Panel("term", tuple(terms))] if terms else []
            terms = []
            if named is self.edition.rules.winner:
                self.where = self.say("winning")
                yield Heading(2, self.where, self.edition.passages[named].key)
                yield from self.numbered(self.edition.passages[named].blocks)
            elif isinstance(named, Kind | Grid):
                yield from self.illustrated(named)
            else:
                yield from self.passage(named, headed=is_routine and not summary.is_main(named))
            if figure and isinstance(named, ru.Routine) and named.role == "play":
                yield figure
        yield from [Panel("term", tuple(terms))] if terms else []
        if chapter.role == "setup":
            yield from self.by_player_count()
            yield from self.shown().start

    def by_player_count(self) -> Iterator[Node]:
        """One table, with a row for each lookup by players and for what follows from the rules."""
        rows, notes, counts = [], [], list(map(str, self.edition.rules.player_counts))
        for named in self.by_players:
            passage = self.edition.passages[named]
            lookup, *rest = passage.blocks
            assert isinstance(lookup, Table)
            own = (row for row in lookup.rows if str(row[0]) in counts)
            rows += list(zip(lookup.head, *own, strict=True))[1:]
            notes += rest
            yield Anchor(passage.key)
        rows += [tuple(map(sentence, row)) for row in self.shown().by_players]
        if rows:
            head = self.say("players_column"), *counts
            yield Table(tuple(map(sentence, head)), tuple(rows), sentence(self.say("by_players")))
        yield from self.numbered(notes)

    def has_a_row_for_each_count(self, named: Named) -> bool:
        if not (isinstance(named, ru.Table) and chapters.is_by_players(named)):
            return False
        lookup, counts = self.edition.passages[named].blocks[0], self.edition.rules.player_counts
        keys = [str(row[0]) for row in lookup.rows] if isinstance(lookup, Table) else []
        return [key for key in keys if key in map(str, counts)] == list(map(str, counts))

    def slug(self, chapter: chapters.Chapter) -> str:
        if chapter.role != "rules":
            return chapter.role
        return self.edition.passages[chapter.items[0]].key

    def components(self, chapter: chapters.Chapter) -> Iterator[Node]:
        edition = self.edition

        def of(*classes: type) -> list[Named]:
            return [n for n in chapter.items if isinstance(n, classes) and n not in chapter.terms]

        for named in of(ru.Section):
            yield from self.passage(named)
        box = tuple(filter(None, map(self.english.component, edition.components)))
        yield from [Checklist(box)] if box else []
        described = [
            named
            for named in of(Kind, Grid)
            if named in edition.components or isinstance(named, Grid)
        ]
        for named in described:
            yield from self.illustrated(named)
        groups = (
            ("kinds", Kind),
            ("places", PlaceFamily),
            ("tracks", ru.Track),
            ("powers", ru.Power),
        )
        for word, class_ in groups:
            self.where = self.say(word)
            items = tuple(
                filter(None, (tuple(self.passage(n)) for n in of(class_) if n not in described))
            )
            if items:
                yield Heading(2, self.where, f"book--{word}")
                yield Listing(items, numbered=False)  # type: ignore[arg-type]
        rest = [
            named
            for named in chapter.items
            if named in chapter.terms or isinstance(named, ru.Table)
        ]
        if terms := tuple(node for named in rest for node in self.passage(named)):
            yield Panel("term", terms)

    def appendix(self) -> Iterator[Node]:
        for kind in self.edition.rules.declarations:
            if isinstance(kind, Kind) and (catalogue := self.edition.catalogue(kind)):
                title = grammar.capital(self.edition.names.kinds(kind))
                yield Heading(2, title, f"appendix--{self.english.key(kind)}")
                yield _without_echoes(catalogue)


def _without_echoes(table: Table) -> Table:
    """Without any column that only repeats the names."""
    names = [str(row[0]) for row in table.rows]
    kept = [
        at for at in range(len(table.head)) if not at or [str(r[at]) for r in table.rows] != names
    ]
    head, *rows = (tuple(row[at] for at in kept) for row in (table.head, *table.rows))
    return Table(head, tuple(rows), span=table.span)
