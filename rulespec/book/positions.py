"""The parts of a rulebook that show play: the examples, the table at the start, a sample round.

An example that the rules do not bear out is reported and left out, since it would teach a lie.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator

import attrs

from rulespec.book import playing
from rulespec.book.document import Figure, Heading, Node, Panel, listing, paragraph
from rulespec.book.edition import Edition
from rulespec.book.focus import Focus
from rulespec.checks.examples import run_example
from rulespec.engine import Engine, State
from rulespec.english.text import Listing, Paragraph, Run, Sentence
from rulespec.game import Game
from rulespec.scene import Scene, Stage, svg_scene
from rulespec.scene.parts import Area
from rulespec_compiler.diagnostics import Severity
from rulespec_compiler.model import statements as st
from rulespec_compiler.model.walk import find

_PANEL_PADDING = 18


class Positions:
    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        self.style = edition.theme.style
        self.engine = functools.cache(lambda game: Engine(game.lower(examples=True)))
        self.stage = functools.cache(lambda game: Stage(game.rules))
        self.first_turn = functools.cache(lambda game: playing.first_turn(self.engine(game)))

    def scene(self, game: Game, state: State) -> Scene:
        return self.stage(game).scene(playing.OpenHands(state))

    def examples(self) -> Iterator[Node]:
        edition = self.edition
        for at, named in enumerate(edition.rules.examples):
            game = edition.game_for(named.players, named.settings)
            example, engine = game.rules.examples[at], self.engine(game)
            script = next(one for one in engine.program.scripts if one.example is example)
            result = run_example(engine, script)
            if result.failure or not (result.before and result.after):
                assert result.failure
                fix = f"{result.failure.fix} Until then the rulebook leaves it out."
                failure = attrs.evolve(result.failure, severity=Severity.WARNING, fix=fix)
                edition.warnings.append(edition.game.assembled.blame(failure))
                continue
            english = edition.english_of(game)
            passage = english.passage(example)
            scenes = self.scene(game, result.before), self.scene(game, result.after)
            figures = self._figures(Focus(example, english.names, *scenes))
            heading = Heading(2, passage.title, passage.key)
            yield Panel("example", (heading, *passage.blocks, *figures))

    def _figures(self, focus: Focus) -> list[Figure]:
        before, after = focus.crop(focus.before), focus.crop(focus.after)
        say, width = self.edition.say, self.edition.width - _PANEL_PADDING
        said = [list(svg_scene.describe(scene, focus.stops)) for scene in (before, after)]
        if not any(said):
            return []
        if said[0] == said[1]:
            pictures = [svg_scene.draw(before, width, self.style, focus.stops)]
        else:
            titled = (say("before"), before), (say("after"), after)
            pictures = svg_scene.draw_change(titled, width, self.style, focus.stops)
        return [Figure(picture, "") for picture in pictures]

    def at_the_start(self) -> Iterator[Node]:
        game = self.edition.game
        scene = _tidied(self.scene(game, self.first_turn(game)))
        if said := list(svg_scene.describe(scene)):
            players = self.edition.players([game.players])
            caption = self.edition.say("table_after_setup", players=players)
            # A whole table can be taller than a page, so the board is a picture by itself.
            nobody = attrs.evolve(scene.shared, facts=(), piles=())
            board = attrs.evolve(scene, shared=nobody, things=(), players=())
            rest = attrs.evolve(scene, boards=(), loops=())
            shown = [part for part in (board, rest) if any(svg_scene.describe(part))]
            for part in shown:
                picture = svg_scene.draw(part, self.edition.width, self.style)
                is_last = part is shown[-1]
                yield Figure(picture, caption * is_last, (listing(said),) * is_last)

    def removed(self, game: Game) -> tuple[int, ...]:
        """The cards that the setup takes out of the game."""
        setup = self.edition.routine("setup")
        if all(move.destination for move in find(setup.body if setup else (), st.Move)):
            return ()
        state = self.first_turn(game)
        return tuple(state.engine.evaluator.table.cards(state.memory, game.rules.world.out))

    def sample_round(self) -> Iterator[Node]:
        game, say = self.edition.game, self.edition.say
        state = self.first_turn(game).copy()
        items = tuple((_told(lines),) for lines in playing.first_round(state))
        if items:
            yield paragraph(say("sample_opening", players=self.edition.players([game.players])))
            yield Listing(items, numbered=True)
            yield from [] if state.is_over else [paragraph(say("sample_goes_on"))]


def _told(lines: list[str]) -> Paragraph:
    """The decision in bold, and then what came of it."""
    first, *rest = lines
    runs = [Run(first, "strong"), *map(Run, rest)]
    return Paragraph(tuple(Sentence((run,)) for run in runs))


def _tidied(scene: Scene) -> Scene:
    """Without the empty places and worked-out values, which nobody has to lay out."""

    def tidy(area: Area) -> Area:
        facts = tuple(fact for fact in area.facts if fact.sort == "track")
        return attrs.evolve(area, facts=facts, piles=tuple(p for p in area.piles if p.items))

    things = (
        attrs.evolve(thing, facts=tuple(f for f in thing.facts if f.sort == "track"))
        for thing in scene.things
    )
    players = tuple(map(tidy, scene.players))
    return attrs.evolve(scene, shared=tidy(scene.shared), things=tuple(things), players=players)
