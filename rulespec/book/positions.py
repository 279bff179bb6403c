"""The parts of a rulebook that show play: the examples, the table at the start, a sample round.

An example that the rules do not bear out is reported and left out, since it would teach a lie.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence

import attrs

from rulespec.book import playing, setup, tidying
from rulespec.book.document import Figure, Heading, Node, Panel, listing, paragraph
from rulespec.book.edition import Edition
from rulespec.book.extents import Extents
from rulespec.book.focus import Focus, Mentions, bookkeeping
from rulespec.checks import occasions
from rulespec.checks.examples import run_example
from rulespec.engine import Engine, State
from rulespec.english import grammar
from rulespec.english.survey import is_stood_on
from rulespec.english.text import Block, Listing, Paragraph, Run, Sentence, sentences
from rulespec.english.wording import English
from rulespec.game import Game
from rulespec.scene import Scene, Stage, svg_scene, wording
from rulespec.scene.stage import Extent
from rulespec_compiler.diagnostics import Diagnostic, Severity
from rulespec_compiler.graph import lower
from rulespec_compiler.model import statements as st
from rulespec_compiler.model.rules import Example, Occasion
from rulespec_compiler.model.walk import find

_PANEL_PADDING = 18
_LONGEST_LEGEND = 330
_MOST_IN_A_LEGEND = 4


@attrs.frozen
class Played:
    """What one compiled game adds to the book. `examples` are by their place among them all."""

    players: int
    examples: dict[int, Panel | Diagnostic]
    column: dict[str, str] | None
    start: tuple[Figure, ...]
    sample_round: tuple[Node, ...]


def play(edition: Edition, group: Sequence[Occasion]) -> list[Played]:
    due = occasions.compilations(edition.game_for, group)
    return [_play(edition, edition.game_for(one), served) for one, served in due]


def _play(edition: Edition, game: Game, served: Sequence[Occasion]) -> Played:
    positions, every = _Positions(edition, game), enumerate(edition.rules.examples)
    has_column = not served[0].settings and len(game.player_counts) > 1
    return Played(
        game.players,
        {at: positions.example(at) for at, one in every if Occasion.of(one) in served},
        dict(setup.column(edition, game, positions.removed())) if has_column else None,
        tuple(positions.at_the_start()) if game is edition.game else (),
        tuple(positions.sample_round()) if game is edition.game else (),
    )


class _Positions:
    """The game is compiled only if something is asked for that needs it."""

    def __init__(self, edition: Edition, game: Game) -> None:
        self.edition, self.game = edition, game
        self.style = edition.theme.style

    @functools.cached_property
    def engine(self) -> Engine:
        rules = playing.with_a_stop_after_setup(self.game.rules)
        return Engine(lower(rules, examples=True), folder=self.edition.phrases)

    @functools.cached_property
    def stage(self) -> Stage:
        return Stage(self.game.rules, self.english)

    @functools.cached_property
    def english(self) -> English:
        return English(self.game.rules, self.edition.phrases)

    @functools.cached_property
    def first_turn(self) -> State:
        return playing.first_turn(self.engine)

    @functools.cached_property
    def extents(self) -> Extents:
        return Extents(self.engine, self.stage)

    @functools.cached_property
    def bookkeeping(self) -> set[str]:
        return bookkeeping(self.english.names)

    def scene(self, state: State, extent: Extent | None = None) -> Scene:
        return self.stage.scene(playing.OpenHands(state), extent)

    def example(self, at: int) -> Panel | Diagnostic:
        example = self.game.rules.examples[at]
        script = next(one for one in self.engine.program.scripts if one.example is example)
        result = run_example(self.engine, script)
        if result.failure:
            fix = f"{result.failure.fix} Until then the rulebook leaves it out."
            failure = attrs.evolve(result.failure, severity=Severity.WARNING, fix=fix)
            return self.game.assembled.blame(failure)
        assert result.before and result.after
        mentions, states = Mentions(example, self.english.names), (result.before, result.after)
        extent = self.extents.of(mentions, *states)
        before, after = (self.scene(state, extent) for state in states)
        focus = Focus(mentions, self.stage.world, self.bookkeeping, before, after)
        figures = self._figures(focus, _supposes_again(example))
        heading = Heading(2, example.name, self.english.key(example))
        told = _run_on(self.english.example(example, result.declined))
        return Panel("example", (heading, *told, *figures))

    def _figures(self, focus: Focus, only_the_end: bool) -> list[Figure]:
        before, after = (self._moneyed(focus.crop(one)) for one in (focus.before, focus.after))
        say, width = self.edition.say, self.edition.width - _PANEL_PADDING
        changed = tidying.changes(before, after)
        before, changed, after = map(tidying.without_spaces, (before, changed, after))
        if only_the_end or not all(any(svg_scene.describe(one)) for one in (before, changed)):
            if len(list(svg_scene.describe(after))) < 2 and not after.boards:
                return []
            pictures = svg_scene.draw(after, width, self.style)
        else:
            titled = (say("before"), before), (say("after"), changed)
            pictures = svg_scene.draw_change(titled, width, self.style)
        caption = " ".join([say("at_the_end")] * only_the_end + _legend(focus))
        return [Figure(picture, caption * (picture is pictures[-1])) for picture in pictures]

    def _moneyed(self, scene: Scene) -> Scene:
        return tidying.with_money(scene, self.stage.names, self.engine.words.currencies)

    def _table(self, state: State) -> Scene:
        """Without the loops that are no board, such as ranks or seasons."""
        scene = self.scene(state)
        drawn = zip(self.stage.loops, scene.loops, strict=True)
        boards = (loop for kind, loop in drawn if is_stood_on(self.game.rules, kind))
        return attrs.evolve(scene, loops=tuple(boards))

    def at_the_start(self) -> Iterator[Figure]:
        edition, stage = self.edition, self.stage
        unset = map(stage.names.label, playing.left_unset(self.game.rules))
        scene = tidying.laid_out(self._table(playing.after_setup(self.engine)), stage.names, unset)
        has_piles = any(area.piles for area in (scene.shared, *scene.players))
        has_piles = has_piles or any(thing.piles for thing in scene.things)
        is_bare = not (scene.boards or scene.loops or has_piles)
        # Some tables are bare until the first cards are dealt.
        if is_bare:
            scene = tidying.laid_out(self._table(self.first_turn), stage.names)
        scene = tidying.alike_once(self._moneyed(scene), edition.say("each_player"))
        nobody = attrs.evolve(scene.shared, facts=(), piles=())
        board = attrs.evolve(scene, shared=nobody, things=(), players=())
        rest = attrs.evolve(scene, boards=(), loops=())
        table = "table_at_first_turn" if is_bare else "table_after_setup"
        for word, part in (("board_after_setup", board), (table, rest)):
            if said := list(svg_scene.describe(part)):
                caption = edition.say(word, players=edition.players([self.game.players]))
                *others, last = svg_scene.draw(part, edition.width, self.style)
                yield from (Figure(picture, "") for picture in others)
                yield Figure(last, caption, (listing(said),))

    def removed(self) -> tuple[int, ...]:
        """The cards that the setup takes out of the game."""
        routine = self.edition.routine("setup")
        if all(move.destination for move in find(routine.body if routine else (), st.Move)):
            return ()
        state = self.first_turn
        return tuple(state.engine.evaluator.table.cards(state.memory, self.game.rules.world.out))

    def sample_round(self) -> Iterator[Node]:
        game, say = self.game, self.edition.say
        state = self.first_turn.copy()
        items = tuple((_told(lines),) for lines in playing.first_round(state))
        if items:
            yield paragraph(say("sample_opening", players=self.edition.players([game.players])))
            yield Listing(items, numbered=True)
            if not state.is_over:
                yield paragraph(say("sample_goes_on"))


def _supposes_again(example: Example) -> bool:
    """Whether it changes the position by hand partway, so that no picture leads to the next."""
    lines = [line for line in example.lines or () if not isinstance(line, st.Remark | st.Let)]
    rest = itertools.dropwhile(lambda line: isinstance(line, st.Given), lines)
    return any(isinstance(line, st.Given) for line in rest)


def _legend(focus: Focus) -> list[str]:
    """What is printed on the few cards that an example names, so that nobody need look them up."""
    known, world = {**focus.after.known, **focus.before.known}, focus.world

    def says_itself(card: int) -> bool:
        """Like "blue 4", whose name is what matters about it."""
        return not world.things[card].title and " " in known[card].label

    on_grids = {id_ for grid in world.grids if grid.edges for id_ in grid.family.cards}
    cards = [
        known[id_] for id_ in sorted(focus.things - on_grids) if id_ in known and id_ in world.cards
    ]
    lines = [
        f"{grammar.capital(card.label)}: {wording.facts(facts).removesuffix('.')}."
        for card in cards
        if (facts := wording.major(card.facts, "field")) and not says_itself(card.thing)
    ]
    is_short = len(cards) <= _MOST_IN_A_LEGEND and sum(map(len, lines)) <= _LONGEST_LEGEND
    return lines if is_short else []


def _run_on(blocks: Sequence[Block]) -> list[Block]:
    """What an example supposes, as one paragraph: its picture is the better list."""
    found: list[Block] = []
    for block in blocks:
        if isinstance(block, Listing) and not block.numbered and found:
            block = Paragraph(tuple(sentences([found.pop(), block])))
        found.append(block)
    return found


def _told(lines: list[str]) -> Paragraph:
    """The decision in bold, and then what came of it."""
    first, *rest = lines
    runs = [Run(first, "strong"), *map(Run, rest)]
    return Paragraph(tuple(Sentence((run,)) for run in runs))
