"""A game in play: a program in, states that can be played, copied, viewed and sampled out.

Seats count from 0. A step that is refused or that faults leaves the state as it was.
"""

from __future__ import annotations

import functools
import itertools
import numbers
import secrets
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, TypeVar

from rulespec.engine import history
from rulespec.engine.asking import Asking, Attempt, Choice
from rulespec.engine.chance import Event, Outcome
from rulespec.engine.dice import Dice, stream
from rulespec.engine.faults import PlayFault, diagnose
from rulespec.engine.history import Reader, RecordStep, Step
from rulespec.engine.interpreter import Evaluator, Interpreter, Lazy, Observed
from rulespec.engine.machine import Halt, Machine, Raw
from rulespec.engine.moves import IllegalMove, Menu, Move
from rulespec.engine.sampling import Sampler
from rulespec.engine.sight import Sight
from rulespec.engine.spelling import Json, Spelling, Wanted, pattern_of
from rulespec.english import grammar
from rulespec.english.facts import Fact
from rulespec.english.play import PlayWords
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core.program import Chance, Decision, Draw, Finish, Program
from rulespec_compiler.diagnostics import UsageError
from rulespec_compiler.layout import POINT, Memory, lay_out
from rulespec_compiler.model.rules import Claim

T = TypeVar("T")


class Engine:
    """All that the states of one program share. Without a `machine`, the interpreter runs it.

    `folder` may hold a `phrases.toml` with the game's own words for moves and the log.
    """

    def __init__(
        self, program: Program, machine: Machine | None = None, folder: Path | None = None
    ) -> None:
        self.program = program
        self.rules = program.rules
        self.layout = lay_out(program)
        self.initial = self.layout.initial()
        self.ending_at = self.layout.slots[program.ending].start
        self.evaluator = Evaluator(program, self.layout)
        self.interpreter = Interpreter(self.evaluator)
        self.machine: Machine = machine or self.interpreter
        self.name = self.machine.name
        self.words = PlayWords(program.rules, folder)
        self.spelling = Spelling(self.words)
        self.exits = self.evaluator.exits
        self.menus: Lazy[int, Menu] = Lazy(
            lambda point: Menu(
                self.evaluator.decision(point),
                self.evaluator.table,
                self.spelling,
                self.evaluator.provenance,
            )
        )
        self.events = Lazy(self._event)
        self.sampler = Sampler(self.evaluator, self.machine, self.events)
        self.example_start: State | None = None
        """Where every example begins, once one of them has run the setup."""

    def _event(self, point: int) -> Event:
        exit_ = self.exits[point]
        assert isinstance(exit_, Chance | Draw)
        return Event(exit_, self.evaluator, self.spelling)

    @functools.cached_property
    def _checking(self) -> Interpreter:
        return Interpreter(self.evaluator, "checking")

    @functools.cached_property
    def _logging(self) -> Interpreter:
        return Interpreter(self.evaluator, "logging")

    def checking(self, witnessed: set[Claim]) -> Machine:
        """A machine that faults at a false `always`, and adds each true `sometimes` to the set."""
        return Observed(self._checking, witnessed)

    def logging(self, journal: object) -> Machine:
        return Observed(self._logging, journal)

    def is_chance(self, memory: Memory) -> bool:
        return bool(memory[POINT]) and isinstance(self.exits[memory[POINT]], Chance | Draw)

    def is_over(self, memory: Memory) -> bool:
        return bool(memory[POINT]) and isinstance(self.exits[memory[POINT]], Finish)

    def start(
        self,
        seed: int | None = None,
        chance: Literal["auto", "manual"] = "auto",
        checking: bool = False,
    ) -> State:
        """Runs the setup, up to the first decision or, if chance is manual, the first event."""
        if chance not in ("auto", "manual"):
            raise UsageError(f"Chance is either 'auto' or 'manual', not {chance!r}.")
        seed = secrets.randbits(32) if seed is None else seed
        state = State(self, seed, chance == "auto", checking)
        state.enter(self.program.entry)
        return state


class State:
    """`player` is the seat that decides now, or None. `decisions` counts the moves made.

    `memory` is replaced at each step and never changed, so copies and sights can share it.
    """

    def __init__(self, engine: Engine, seed: int, automatic: bool, checking: bool = False) -> None:
        self.engine = engine
        self.seed = seed
        self.memory = engine.initial
        self.player: int | None = None
        self.is_over = False
        self.decisions = 0
        self.witnessed: set[Claim] = set()
        self._checking = checking
        self._machine = engine.checking(self.witnessed) if checking else engine.machine
        self._automatic = automatic
        self._dice = Dice(seed).state
        self._last: Step | None = None
        self._raws: list[Raw] = []
        self._moves: list[Move] | None = None
        self._readers: dict[int | None, Reader] = {}

    def copy(self) -> State:
        other = State.__new__(State)
        other.__dict__.update(self.__dict__)
        other.witnessed, other._readers = set(self.witnessed), {}
        if self._checking:
            other._machine = self.engine.checking(other.witnessed)
        return other

    __copy__ = copy

    def __deepcopy__(self, _: object) -> State:
        return self.copy()

    # ---- Steps

    def _take(self, step: Step) -> None:
        memory, dice = self.memory[:], Dice(step.dice)
        try:
            history.take(self.engine, self._machine, step, memory, dice if step.automatic else None)
            self._arrive(memory, step)
        except Halt as halt:
            raise self._fault(halt, memory, step) from None
        self._dice = dice.state

    def _arrive(self, memory: Memory, step: Step) -> None:
        waiting = self.engine.exits[memory[POINT]]
        self.player = self._machine.player(memory) - 1 if type(waiting) is Decision else None
        self.is_over = type(waiting) is Finish
        self.memory, self._last, self._moves = memory, step, None

    def _fault(self, halt: Halt, memory: Memory, step: Step | None) -> PlayFault:
        engine = self.engine
        fault = PlayFault(diagnose(halt, memory, engine.evaluator.table, engine.words))
        fault.seed, fault.steps = self.seed, history.record_of(engine, step) if step else None
        return fault

    def _guarded(self, read: Callable[[], T]) -> T:
        try:
            return read()
        except Halt as halt:
            raise self._fault(halt, self.memory, self._last) from None

    def enter(self, block: int) -> None:
        """Abandons what was running, and plays on from a block of the graph."""
        self._take(Step(self._last, "enter", block, self._dice, self._automatic))

    def place(self, memory: Memory, seat: int | None = None) -> None:
        """Goes on from another position. Only `seat` still knows its own past there."""
        self._take(Step(self._last, "place", memory, self._dice, False, seat))

    def apply(self, move: Move) -> None:
        """Makes a move, or settles the waiting chance event with one of its outcomes."""
        if not isinstance(move, Move):
            raise IllegalMove(f"{move!r} is not a move: take one from `moves()` or `outcomes()`.")
        if move.form.option is None:
            return self.settle([pattern_of(item) for item in move.key], move.action)
        for at, listed in enumerate(self._moves or ()):
            if listed is move:
                return self.play(self._raws[at])
        return self.play(self._guarded(lambda: self._find(move)))

    def play(self, raw: Raw) -> None:
        """Makes a move that a machine has listed or a search has found."""
        self._take(Step(self._last, "move", raw, self._dice, self._automatic))
        self.decisions += 1

    def _find(self, move: Move) -> Raw:
        if self._moves is not None and move in self._moves:
            return self._raws[self._moves.index(move)]
        asking = self.asking()
        patterns = dict(enumerate(map(pattern_of, move.key)))
        attempts = [
            (index, patterns)
            for index in asking.named(move.action)
            if asking.menu.forms[index].names == move.form.names
        ]
        return self._nth(asking, move.action, attempts, move.ordinal)

    @staticmethod
    def _nth(asking: Asking, action: str, attempts: Sequence[Attempt], ordinal: int) -> Raw:
        # Moves that only read alike are numbered too, though their values tell them apart.
        return list(itertools.islice(asking.fitting(action, attempts), ordinal + 1))[-1]

    def settle(self, wanted: Sequence[Any] | None = None, name: str | None = None) -> None:
        """Settles the waiting chance event as wanted, or by the dice, which move on either way."""
        if not self.is_chance:
            raise IllegalMove(self.prompt)
        event, dice = self.event(), Dice(self._dice)
        outcome: Outcome | None = None
        if wanted is None:
            outcome = self._guarded(lambda: event.drawn(self.memory, dice))
        elif name in (None, event.form.action) and all(isinstance(w, Wanted) for w in wanted):
            outcome = self._guarded(lambda: event.find(self.memory, wanted, dice))
        if outcome is None:
            raise IllegalMove(self.engine.words.sentence("no_such_outcome"))
        self._take(Step(self._last, "outcome", outcome, dice.state, self._automatic))

    def resume(self) -> None:
        """From here on, chance resolves itself."""
        self._take(Step(self._last, "resume", None, self._dice, True))
        self._automatic = True

    def undo(self) -> bool:
        """Takes back the last decision and all that came of it. False if there is none."""
        for step in self._last.back() if self._last else ():
            if step.kind == "place":
                break
            if step.kind == "move" and step.earlier:
                self._arrive(history.position_after(self.engine, step.earlier), step.earlier)
                self._dice = step.dice
                self.decisions -= 1
                return True
        return False

    # ---- What can be done

    @property
    def is_chance(self) -> bool:
        return self.engine.is_chance(self.memory)

    def event(self) -> Event:
        return self.engine.events[self.memory[POINT]]

    def outcomes(self) -> list[tuple[Move, Fraction]]:
        """What the waiting chance event can give, with exact odds."""
        return self._guarded(lambda: self.event().outcomes(self.memory)) if self.is_chance else []

    def moves(self, everything: bool = False) -> list[Move]:
        """The moves that bots are offered, or all that a person may make."""
        if self.player is None:
            return []
        if self._moves is not None and not everything:
            return self._moves[:]
        memory = self.memory
        raws = self._guarded(lambda: self._machine.moves(memory, everything))
        moves = self.engine.menus[memory[POINT]].listed(memory, raws, self.player + 1)
        if not everything:
            self._raws, self._moves = raws, moves
        return moves[:]

    def asking(self, sees_all: bool = False) -> Asking:
        if self.player is None:
            raise IllegalMove(self.prompt)
        engine, knower = self.engine, 0 if sees_all else 1 << self.player
        menu = engine.menus[self.memory[POINT]]
        return Asking(engine.evaluator, engine.spelling, menu, self.memory, knower)

    def move(self, action: str, *values: Json) -> Move:
        """The legal move with these names or numbers: for all its values, or the chosen ones."""
        return self.named_move(action, values)

    def named_move(
        self, action: str, values: Sequence[Json] | Mapping[str, Json], ordinal: int = 0
    ) -> Move:
        def find() -> Move:
            asking, memory = self.asking(), self.memory
            raw = self._nth(asking, action, asking.attempts(action, values), ordinal)
            player = self._machine.player(memory)
            return asking.menu.one(memory, raw, player, lambda: self._machine.moves(memory, False))

        return self._guarded(find)

    def choices(self) -> list[Choice]:
        """The actions that have a move now."""
        return [] if self.player is None else self._guarded(lambda: list(self.asking().choices()))

    @property
    def deciding(self) -> str | None:
        """The name of what is being decided."""
        waiting = self.engine.exits[self.memory[POINT]]
        return waiting.name if isinstance(waiting, Decision) else None

    @property
    def prompt(self) -> str:
        waiting = self.engine.exits[self.memory[POINT]]
        if isinstance(waiting, Decision) and self.player is not None:
            words = self.engine.words
            prompt, action = words.prompt(waiting, self.player + 1), words.asker(waiting)
            if action is None:
                return prompt
            # Anyone may read a prompt, so it tells only what a spectator has seen.
            return words.with_offer(prompt, action, self.facts())
        if self.is_chance:
            return self.engine.words.sentence(
                "chance", what=grammar.words(self.event().form.action)
            )
        return self.engine.words.sentence("over" if self.is_over else "idle")

    # ---- The result

    def evaluate(self, expr: core.Expr) -> Any:
        """A core expression's value here: an integer, or a sequence of them."""
        return self._guarded(lambda: self.engine.evaluator.evaluate(self.memory, expr))

    @property
    def ending(self) -> str | None:
        ending = self.memory[self.engine.ending_at]
        return self.engine.rules.world.things[ending].name if self.is_over and ending else None

    @property
    def winners(self) -> list[int]:
        players = self.evaluate(self.engine.program.winners) if self.is_over else ()
        return [player - 1 for player in players]

    @property
    def scores(self) -> list[int]:
        """The game's own score, or else 1 for a win, -1 for a loss and 0 for neither."""
        program, players = self.engine.program, self.engine.rules.world.player_ids
        if program.score:
            call = functools.partial(self.engine.evaluator.call, self.memory, program.score)
            scores = self._guarded(lambda: [call(player) for player in players])
            return [0 if score == core.NO_NUMBER else int(score) for score in scores]
        winners = self.winners
        loss = -1 if winners or (self.is_over and program.cooperative) else 0
        return [1 if player - 1 in winners else loss for player in players]

    # ---- What a seat knows

    def _check_seat(self, seat: int | None, or_spectator: bool = True) -> None:
        players = self.engine.rules.players
        is_seat = isinstance(seat, numbers.Integral) and seat in range(players)
        if not (is_seat or (seat is None and or_spectator)):
            raise UsageError(f"There is no seat {seat!r}: the seats are 0 to {players - 1}.")

    def sight(self, seat: int | None) -> Sight:
        self._check_seat(seat)
        return Sight(self.engine.evaluator, self.memory, seat)

    def turn(self, sight: Sight) -> tuple[int | None, str | None]:
        """Who is deciding what, as far as a seat can tell."""
        is_told = not sight.together or self.player == sight.seat
        return (self.player, self.deciding) if is_told else (None, None)

    def view(self, seat: int | None) -> dict[str, Json]:
        """What a seat sees now, by name. None is a spectator."""
        sight = self.sight(seat)
        to_act, deciding = self.turn(sight)
        return {
            "seat": seat,
            "players": self.engine.rules.players,
            "to_act": to_act,
            "deciding": deciding,
            "together": sight.together,
            "is_over": self.is_over,
            "ending": self.ending,
            **sight.data(self.engine.spelling),
        }

    def sample(self, seat: int, seed: int | None = None) -> State:
        """A state that looks the same to a seat, with all else dealt again and other dice."""
        self._check_seat(seat, or_spectator=False)
        other = self.copy()
        other.seed = secrets.randbits(32) if seed is None else seed
        other._dice = stream(other.seed, 0).state
        other.place(self.engine.sampler.sample(self.memory, seat, stream(other.seed, 1)), seat)
        return other

    def _reader(self, seat: int | None) -> tuple[Reader, Step]:
        self._check_seat(seat)
        assert self._last
        if seat not in self._readers:
            self._readers[seat] = Reader(self.engine, seat)
        return self._readers[seat], self._last

    def log(self, seat: int | None = None) -> list[str]:
        """What a seat has seen happen, in English. None is a spectator."""
        reader, last = self._reader(seat)
        return reader.lines(last)

    def facts(self, seat: int | None = None) -> list[Fact]:
        """The log, before it is put into words."""
        reader, last = self._reader(seat)
        return reader.facts(last)

    def information(self, seat: int) -> str:
        """All that a seat has seen so far. Two states differ in it just if the seat can tell."""
        reader, last = self._reader(seat)
        to_act, deciding = self.turn(self.sight(seat))
        now = [] if to_act is None else [f"Asked({to_act + 1},{deciding})"]
        return " ".join([f"Seat({seat})", *reader.codes(last), *now])

    def steps(self) -> list[RecordStep]:
        """The moves and chance outcomes so far, by name, for a record."""
        steps = history.record_of(self.engine, self._last) if self._last else None
        if steps is None:
            raise UsageError("A sample or an example has no record: it did not begin at the setup.")
        return steps
