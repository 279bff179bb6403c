"""Puts a game's passages in reading order: declarations in, chapters out.

Every passage lands in exactly one place. Rules keep the author's sections and order. A term, or a
rule of the library, follows the first rule that uses it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

import attrs

from rulespec.book.edition import Edition
from rulespec.english import grammar
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model.world import Grid, Kind, Named

Role = Literal["components", "setup", "play", "rules", "end"]


@attrs.define
class Chapter:
    """`terms` are those of its `items` that were moved there, to follow their first use."""

    role: Role
    title: str
    items: list[Named] = attrs.Factory(list)
    terms: set[Named] = attrs.Factory(set)


def arrange(edition: Edition) -> list[Chapter]:
    return _Arranger(edition).chapters()


class _Arranger:
    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        self.passages = edition.passages
        self.by_key = {passage.key: named for named, passage in self.passages.items()}
        self.placed: set[Named] = set()
        changes = edition.game.assembled.changes
        spans = (line.span for one in changes if one.verb == "declare" for line in one.new)
        declared = {(span.source, span.line) for span in spans}
        # What a variant declares outside a section of its own only happens to follow the last one.
        sections = {(n.name, n.span.source) for n in self.passages if isinstance(n, ru.Section)}
        self.strays = {
            named
            for named in self.passages
            if (named.span.source, named.span.line) in declared
            if not isinstance(named, ru.Section)
            if (named.section, named.span.source) not in sections
        }
        self.box = next((kind.section for kind in edition.components), None)
        self.described = {n.section for n in self.passages if isinstance(n, Grid | Kind)}
        self.floating = {named for named in self.passages if self._floats(named)}

    def _floats(self, named: Named) -> bool:
        match named:
            case ru.Routine():
                return (bool(named.mechanic) or named in self.strays) and named.role not in (
                    "setup",
                    "play",
                )
            case ru.Ranking():
                return named is not self.edition.rules.winner
            case ru.Track():
                return bool(named.mechanic)
            case ru.Table() if is_by_players(named):
                return False
            case ru.Table() if named.subject and named.section and named not in self.strays:
                # What each kind of thing gives belongs with the description of those things.
                return named.section not in self.described
        return isinstance(named, ru.Define | ru.Table | ru.Setting | ru.Event)

    def _role(self, named: Named) -> Role:
        match named:
            case ru.Routine(role="setup"):
                return "setup"
            case ru.Table() if is_by_players(named):
                return "setup"
            case ru.Routine(role="play"):
                return "play"
            case ru.Ending() | ru.Ranking():
                return "end"
            case ru.Routine() | ru.Section():
                return "rules"
        is_boxed = named in self.edition.components or named.section in (None, self.box)
        return "components" if is_boxed or named.mechanic or named in self.strays else "rules"

    def chapters(self) -> list[Chapter]:
        chapters = self._fixed()
        setup = next(at for at, chapter in enumerate(chapters) if chapter.role == "setup")
        # A term waits for a rule that uses it, rather than crowding the list of components.
        for chapter in [*chapters[setup:], *chapters[:setup]]:
            self._add_terms(chapter)
        # What no rule names, such as a trigger of the library, stays where it was written.
        for named in self.passages:
            if named in self.floating and named not in self.placed:
                home = self._home_of_unused(named, chapters)
                found = list(self._with_terms(named))
                home.items += found
                home.terms.update(found)
        return [chapter for chapter in chapters if self._has_text(chapter)]

    def _has_text(self, chapter: Chapter) -> bool:
        has_box = chapter.role == "components" and bool(self.edition.components)
        has_board = chapter.role == "setup" and bool(self.edition.rules.world.grids)
        return has_box or has_board or any(self.passages[named].blocks for named in chapter.items)

    def _fixed(self) -> list[Chapter]:
        words: dict[Role, str] = {
            "components": "components", "setup": "setup", "play": "playing", "end": "game_end"
        }  # fmt: skip
        own = {role: Chapter(role, self.edition.say(word)) for role, word in words.items()}
        fixed = [named for named in self.passages if named not in self.floating]
        by_section: dict[str | None, Chapter] = {}
        early: list[Chapter] = []
        between: list[Chapter] = []
        late: list[Chapter] = []
        for title in dict.fromkeys(n.name for n in fixed if isinstance(n, ru.Section)):
            members = [n for n in fixed if n.section == title and not isinstance(n, ru.Section)]
            members = [named for named in members if named not in self.strays]
            role = self._stands_for(title, members)
            if role and all(chapter is not own[role] for chapter in by_section.values()):
                by_section[title] = own[role]
                own[role].title = title
                continue
            by_section[title] = Chapter("rules", title)
            before, after = self._rules_around(title)
            (between if before and after else early if after else late).append(by_section[title])
        for named in fixed:
            section = named.name if isinstance(named, ru.Section) else named.section
            role = self._role(named)
            chapter = by_section.get(section, own["play"]) if role == "rules" else own[role]
            chapter.items.append(named)
        for chapter in own.values():
            chapter.items.sort(key=_precedence)
        return [own["components"], *early, own["setup"], own["play"], *between, own["end"], *late]

    def _stands_for(self, title: str, members: list[Named]) -> Role | None:
        """The standard chapter that a section gives its title to."""
        roles = {self._role(named) for named in members if not isinstance(named, ru.Table)}
        has_rules = any(isinstance(named, ru.Routine) for named in members)
        for role in ("play", "setup") if has_rules else ("end",):
            if role in roles:
                return role
        return "components" if title == self.box and not has_rules else None

    def _rules_around(self, title: str) -> tuple[bool, bool]:
        """Whether the game's own rules are written before or in the section, and in or after it."""
        order = self.edition.rules.declarations
        start = order.index(self.edition.section(title)[0])
        own = [
            (at, n) for at, n in enumerate(order) if isinstance(n, ru.Routine) and not n.mechanic
        ]
        before = any(at < start or named.section == title for at, named in own)
        return before, any(at > start for at, _ in own)

    def _add_terms(self, chapter: Chapter) -> None:
        items = [found for named in chapter.items for found in self._with_terms(named)]
        chapter.terms = set(items) - set(chapter.items)
        chapter.items = items

    def _with_terms(self, named: Named) -> Iterator[Named]:
        self.placed.add(named)
        yield named
        used = [self.by_key.get(key) for key in self.passages[named].mentions]
        # A term after a heading of the library would seem to belong to that heading.
        for term in sorted(used, key=lambda term: isinstance(term, ru.Routine)):
            if term and term in self.floating and term not in self.placed:
                yield from self._with_terms(term)

    def _home_of_unused(self, named: Named, chapters: list[Chapter]) -> Chapter:
        if isinstance(named, ru.Setting):
            return next(chapter for chapter in chapters if chapter.role == "setup")
        # A rule that only a card calls goes with the others that cards call.
        called = {call.routine for call in self.edition.rules.effects.values()}
        if named in called and any(not other.mechanic for other in called):
            return max(chapters[1:], key=lambda chapter: len(called.intersection(chapter.items)))
        if isinstance(named, ru.Routine) and named.event and named in self.strays:
            fellows = set(named.event.triggers)
            if homes := [chapter for chapter in chapters if fellows.intersection(chapter.items)]:
                return homes[-1]
        for chapter in chapters if named.mechanic else ():
            if any(other.mechanic == named.mechanic for other in chapter.terms):
                return chapter
        title = self.edition.say("more_terms")
        if named.mechanic:
            title = grammar.capital(grammar.words(named.mechanic))
        elif named in self.strays:
            variants = self.edition.game.assembled.variants
            own = (one for one in variants if one.layer.span.source is named.span.source)
            title = next((one.title for one in own), title)
        elif named.section:
            title = named.section
        for chapter in chapters:
            if chapter.title == title:
                return chapter
        end = next(at for at, chapter in enumerate(chapters) if chapter.role == "end")
        chapters.insert(end, Chapter("rules", title))
        return chapters[end]


def is_by_players(table: ru.Table) -> bool:
    return [key.name for key in ru.inputs(table)] == ["players"]


def _precedence(named: Named) -> int:
    """A chapter opens with its prose and its main rule, and the winner comes last."""
    if isinstance(named, ru.Section):
        return 0
    if isinstance(named, ru.Routine) and named.role in ("setup", "play"):
        return 1
    return 3 if isinstance(named, ru.Ranking) else 2
