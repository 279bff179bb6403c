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
from rulespec_compiler.model.world import Grid, Kind, Named, PlaceFamily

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
        self.floating = {named for named in self.passages if self._floats(named)}

    def _floats(self, named: Named) -> bool:
        if isinstance(named, ru.Routine):
            return bool(named.mechanic) and named.role not in ("setup", "play")
        if isinstance(named, ru.Ranking):
            return named is not self.edition.rules.winner
        if isinstance(named, ru.Track):
            return bool(named.mechanic)
        if isinstance(named, ru.Table) and [key.name for key in ru.inputs(named)] == ["players"]:
            return False
        return isinstance(named, ru.Define | ru.Table | ru.Setting | ru.Event)

    def _role(self, named: Named) -> Role:
        match named:
            case Kind() | PlaceFamily() | Grid() | ru.Track() | ru.Power():
                return "components"
            case ru.Routine(role="setup") | ru.Table():
                return "setup"
            case ru.Routine(role="play"):
                return "play"
            case ru.Ending() | ru.Ranking():
                return "end"
        return "rules"

    def chapters(self) -> list[Chapter]:
        chapters = self._fixed()
        components = chapters[0]
        for chapter in [*chapters[1:], components]:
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
        say = self.edition.say
        titles = {"components": "components", "setup": "setup", "play": "playing"}
        fixed = [named for named in self.passages if named not in self.floating]
        own: dict[str, Chapter] = {
            role: Chapter(role, say(titles.get(role, "game_end")))
            for role in ("components", "setup", "play", "end")
        }
        by_section: dict[str | None, Chapter] = {None: own["play"]}
        between: list[Chapter] = []
        after: list[Chapter] = []
        sections = [named.name for named in fixed if isinstance(named, ru.Section)]
        for title in dict.fromkeys(sections):
            members = [n for n in fixed if n.section == title and not isinstance(n, ru.Section)]
            roles = {self._role(named) for named in members if not isinstance(named, ru.Table)}
            role = _stands_for(roles)
            if role and own[role] not in [c for t, c in by_section.items() if t]:
                by_section[title] = own[role]
                own[role].title = title
            else:
                by_section[title] = Chapter("rules", title)
                is_late = "rules" not in roles and self._follows_the_end(title)
                (after if is_late else between).append(by_section[title])
        for named in fixed:
            section = named.name if isinstance(named, ru.Section) else named.section
            role = self._role(named)
            chapter = by_section.get(section, own["play"]) if role == "rules" else own[role]
            chapter.items.append(named)
        for chapter in own.values():
            chapter.items.sort(key=_precedence)
        return [own["components"], own["setup"], own["play"], *between, own["end"], *after]

    def _follows_the_end(self, title: str) -> bool:
        order = self.edition.rules.declarations
        start = order.index(self.edition.section(title)[0])
        return not any(isinstance(n, ru.Routine) and not n.mechanic for n in order[start:])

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
            return chapters[1]
        title = self.edition.say("more_terms")
        if isinstance(named, ru.Routine) and named.mechanic:
            title = grammar.capital(grammar.words(named.mechanic))
        elif named.section:
            title = named.section
        for chapter in chapters:
            if chapter.title == title:
                return chapter
        end = next(at for at, chapter in enumerate(chapters) if chapter.role == "end")
        chapters.insert(end, Chapter("rules", title))
        return chapters[end]


def _stands_for(roles: set[Role]) -> Role | None:
    """The standard chapter that a section with these contents gives its title to."""
    if "play" in roles:
        return "play"
    if "setup" in roles:
        return "setup"
    if "rules" in roles or not roles:
        return None
    return "end" if "end" in roles else "components"


def _precedence(named: Named) -> int:
    """A chapter opens with its prose and its main rule, and the winner comes last."""
    if isinstance(named, ru.Section):
        return 0
    if isinstance(named, ru.Routine) and named.role in ("setup", "play"):
        return 1
    return 3 if isinstance(named, ru.Ranking) else 2
