"""What every part of a printout is made from: a game, a theme and the game's English.

The words come from the rules for the most players, whose box is the fullest. Pictures and the
sample round are for the number of players that the game was loaded with.
"""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterable

import attrs

from rulespec.book.document import sentence
from rulespec.book.theme import Theme
from rulespec.english import grammar, phrasebook
from rulespec.english.survey import contents
from rulespec.english.text import Block, Listing, Passage, Ruling, Table, sentences
from rulespec.english.wording import English
from rulespec.game import Game
from rulespec_compiler.diagnostics import Diagnostic, Severity, Span
from rulespec_compiler.model.expressions import Read
from rulespec_compiler.model.rules import Example, Occasion, Routine, Rules, Section
from rulespec_compiler.model.world import Kind, Named


def declarations(rules: Rules) -> list[Named]:
    """Everything that can have a passage, in the order written."""
    winner = [rules.winner] if rules.winner else []
    found = [*rules.declarations, *rules.routines.values(), *rules.endings, *winner, *rules.powers]
    return [named for named in dict.fromkeys(found) if not isinstance(named, Example)]


def _unindented(block: Block) -> list[Block]:
    """A ruling that is written after the last step, and not under it, is about all the steps."""
    if not isinstance(block, Listing) or not block.items:
        return [block]
    last = [part for one in block.items[-1] for part in _unindented(one)]
    after: list[Block] = []
    first = next(sentences(last), None)
    while (
        first and isinstance(ruling := last[-1], Ruling) and ruling.span.column <= first.span.column
    ):
        after.insert(0, last.pop())
    return [Listing((*block.items[:-1], tuple(last)), block.numbered), *after]


class Edition:
    """`width` is that of the text in points, which pictures are laid out to fit.

    The routines named in `apart` get a passage of their own.
    """

    def __init__(self, game: Game, theme: Theme, width: float, apart: Collection[str] = ()) -> None:
        self.game = game
        self.theme = theme
        self.say = theme.say
        self.width = width
        self.warnings: list[Diagnostic] = []
        has_phrases = phrasebook.FILE in theme.sources
        self.phrases = theme.folder if theme.folder and has_phrases else game.folder
        self._games = {Occasion(game.players): game}
        self.rules = self.game_for(Occasion(game.player_counts[-1])).rules
        self.english = English(self.rules, self.phrases, apart)
        self.names = self.english.names

    def game_for(self, occasion: Occasion) -> Game:
        if occasion not in self._games:
            self._games[occasion] = self.game.replace(occasion.players, dict(occasion.settings))
        return self._games[occasion]

    @functools.cached_property
    def passages(self) -> dict[Named, Passage]:
        """All that must be printed once, apart from the examples."""
        printed = filter(self.english.is_printed, declarations(self.rules))
        found = ((named, self.english.passage(named)) for named in printed)
        return {
            named: attrs.evolve(one, blocks=tuple(b for c in one.blocks for b in _unindented(c)))
            for named, one in found
        }

    @functools.cached_property
    def readers(self) -> dict[Named, list[Named]]:
        """For each field, track or other value, the passages that read it."""
        found: dict[Named, list[Named]] = {}
        for named in self.passages:
            for what in {node.what for node in contents(named) if isinstance(node, Read)}:
                found.setdefault(what, []).append(named)
        return found

    @functools.cached_property
    def components(self) -> list[Kind]:
        kinds = (named for named in self.rules.declarations if isinstance(named, Kind))
        return [kind for kind in kinds if self.english.component(kind)]

    def catalogue(self, kind: Kind) -> Table | None:
        """Each member with all that is printed on it, its texts last. It has no caption."""
        things, table = self.rules.world.things, self.english.catalogue(kind)
        faces = [id_ for id_ in kind.ids if things[id_].face == id_]
        if table is None and not kind.texts:
            return None
        names = [grammar.capital(self.names.label(kind)), *map(self.names.thing, faces)]
        rows = [table.head, *table.rows] if table else [(sentence(name),) for name in names]
        for field, words in kind.texts.items():
            cells = [grammar.capital(grammar.words(field)), *(words.get(id_, "–") for id_ in faces)]
            rows = [(*row, sentence(cell)) for row, cell in zip(rows, cells, strict=True)]
        return Table(rows[0], tuple(rows[1:]), span=kind.span)

    def routine(self, role: str) -> Routine | None:
        return next((one for one in self.rules.routines.values() if one.role == role), None)

    def section(self, title: str) -> list[Section]:
        return [one for one in self.passages if isinstance(one, Section) and one.name == title]

    def title(self, named: Named) -> str:
        passage = self.passages.get(named)
        return grammar.capital(passage.title if passage else self.names.label(named))

    def subtitle(self, part: str) -> str:
        titles = [variant.title for variant in self.game.assembled.variants]
        return " · ".join([*titles, self.say(part)])

    def players(self, counts: Iterable[int]) -> str:
        low, *rest = counts
        if not rest and low == 1:
            return self.say("one_player")
        return self.say("players", count=f"{low}–{rest[-1]}" if rest else low)

    @property
    def facts(self) -> tuple[str, ...]:
        credits = self.rules.credits
        found = [self.players(self.rules.player_counts)]
        if "minutes" in credits:
            found.append(self.say("minutes", minutes=credits["minutes"].replace(" to ", "–")))
        if "ages" in credits:
            ages = credits["ages"]
            found.append(self.say("ages", ages=ages) if ages.isdigit() else f"Ages {ages}")
        return tuple(found)

    @property
    def credits(self) -> tuple[str, ...]:
        given = self.rules.credits
        roles = ("designer", "artist", "publisher", "edition", "year")
        return tuple(self.say(role, name=given[role]) for role in roles if role in given)

    def warn(self, code: str, span: Span, message: str, fix: str) -> None:
        self.warnings.append(Diagnostic(code, span, message, fix, severity=Severity.WARNING))
