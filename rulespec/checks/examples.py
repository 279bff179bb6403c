"""Runs a game's examples, and finds those that the rules do not bear out.

An example starts after a setup with a fixed seed, whose decisions get their first legal move.
Chance waits until a `play ..., by chance` answers it or another line needs it settled.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import assert_never

import attrs

from rulespec.engine import Engine, IllegalMove, PlayFault, State
from rulespec.engine.arrange import Arranger
from rulespec.engine.asking import Attempt, positions
from rulespec.engine.dice import stream
from rulespec.engine.faults import diagnose
from rulespec.engine.machine import Halt
from rulespec.engine.provenance import items_of
from rulespec.engine.search import Search
from rulespec.engine.spelling import Pattern, Wanted
from rulespec.english import grammar
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core.program import Begin, Decision, Prepare, Probe, Respond, Script
from rulespec_compiler.diagnostics import Diagnostic, Related, Span
from rulespec_compiler.layout import POINT
from rulespec_compiler.model import statements, types

SEED = 1
MOST_SETUP_DECISIONS = 10_000
MEND = "Mend the rule if the example is right, or else the example."


@attrs.frozen
class ExampleResult:
    """`before` is the position once it is set up, before anything is played; `after` is the last.

    Both are None if the setup itself fails. `positions` has the one after each line that plays.
    `declined` has the `may` that each `play pass` turned down, if that was always the same one.
    """

    failure: Diagnostic | None
    before: State | None
    after: State | None
    positions: tuple[State, ...] = ()
    declined: Mapping[statements.Answer, statements.Decide] = attrs.Factory(dict)


class Failure(Exception):
    def __init__(self, what: str, fix: str = MEND, related: Sequence[Related] = ()) -> None:
        super().__init__(what)
        self.fix = fix
        self.related = tuple(related)


def run_example(engine: Engine, script: Script) -> ExampleResult:
    run, span, before = _Run(engine), script.example.span, None
    is_set_up, failure, positions = False, None, []
    try:
        run.set_up(script.entry)
        is_set_up = True
        for step in script.steps:
            span = step.span if isinstance(step, Probe) else step.line.span
            if before is None and isinstance(step, Begin | Respond):
                before = run.state.copy()
            run.follow(step)
            if isinstance(step, Begin | Respond):
                positions.append(run.state.copy())
        run.settle_chance()
    except (Failure, IllegalMove, PlayFault, Halt) as problem:
        failure = _diagnostic(script, span, run.explain(problem))
    after = run.state if is_set_up else None
    declined = {
        line: may
        for line, (may, *others) in run.passed.items()
        if isinstance(may, statements.Decide) and may.may and not others
    }
    before = before or (after and after.copy())
    return ExampleResult(failure, before, after, tuple(positions), declined)


def supposed(state: State, script: Script) -> State | None:
    """A game in play, changed as by the example's opening `given` lines. None if they fail."""
    run = _Run(state.engine)
    run.state = state.copy()
    try:
        for step in itertools.takewhile(lambda one: isinstance(one, Prepare | Probe), script.steps):
            if isinstance(step, Prepare):
                run.follow(step)
    except (PlayFault, Halt):
        return None
    return run.state


def _diagnostic(script: Script, span: Span, failure: Failure) -> Diagnostic:
    message = f'The example "{script.example.name}" fails. {failure}'
    related = tuple(one for one in failure.related if one.span.line and one.span != span)
    return Diagnostic("example-failed", span, message, failure.fix, related=related)


class _Run:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.words = engine.words
        self.state = State(engine, SEED, automatic=False)
        self.passed: dict[statements.Answer, set[statements.Line]] = {}
        self._arranger = Arranger(engine.evaluator, engine.words.names)
        self._dice = stream(SEED, 0)

    def explain(self, problem: Exception) -> Failure:
        match problem:
            case IllegalMove(reason=reason):
                related = [Related(reason.span, "this refuses it")] if reason else []
                return Failure(f"This move is refused. {problem}", related=related)
            case PlayFault():
                fault = problem.diagnostics[0]
            case Halt():
                fault = diagnose(
                    problem, self.state.memory, self.engine.evaluator.table, self.words
                )
            case _:
                assert isinstance(problem, Failure)
                return problem
        return Failure(fault.message, fault.fix, [Related(fault.span, "it goes wrong here")])

    def settle_chance(self) -> None:
        while self.state.is_chance:
            self.state.settle()

    def set_up(self, entry: int) -> None:
        if self.engine.example_start:
            self.state = self.engine.example_start.copy()
            return
        self.state.enter(entry)
        for _ in range(MOST_SETUP_DECISIONS):
            self.settle_chance()
            if self.state.player is None:
                self.engine.example_start = self.state.copy()
                return
            self.state.apply(self.state.moves()[0])
        raise Failure(
            "The setup never ends if every decision gets its first legal move.",
            "Put a limit on the loop in the setup, or offer the move that ends it first.",
        )

    def follow(self, step: Prepare | Begin | Respond | Probe) -> None:
        match step:
            case Prepare(entry=entry):
                self.settle_chance()
                memory = self.state.memory[:]
                self.engine.interpreter.run(memory, entry, self._dice, self._arranger)
                memory[POINT] = self.state.memory[POINT]
                self.state.place(memory)
            case Begin(line, entry):
                self.settle_chance()
                self.state.enter(entry)
                if line.complete:
                    self._complete(line)
            case Respond(line=line):
                for _ in range(line.times):
                    self._give_outcome(step) if line.by_chance else self._play(step)
            case Probe():
                self.settle_chance()
                self._probe(step)
            case _:
                assert_never(step)

    # ---- Moves

    def _complete(self, line: statements.Start) -> None:
        self.settle_chance()
        waiting = self.engine.exits[self.state.memory[POINT]]
        if not isinstance(waiting, Decision) or (
            isinstance(line.statement, statements.Decide) and waiting.line is not line.statement
        ):
            raise Failure("This move cannot be made here.")
        every = [(index, dict[int, Pattern]()) for index in range(len(waiting.options))]
        self.state.play(next(self.state.asking().fitting(waiting.name, every)))

    def _play(self, step: Respond) -> None:
        self.settle_chance()
        state, action = self.state, step.line.action
        if state.player is None:
            raise Failure(f"No move can be made here. {state.prompt}")
        if step.by and (by := state.evaluate(step.by)) != state.player + 1:
            raise Failure(f"It is not for {self.words.label(by)} to decide. {state.prompt}")
        asking = state.asking(sees_all=True)
        options = asking.menu.options
        if action:
            named = asking.named(action)
        else:
            named = [at for at, option in enumerate(options) if option.kind in ("choice", "add")]
        waiting = self.engine.exits[state.memory[POINT]]
        if isinstance(waiting, Decision) and [options[at].kind for at in named] == ["pass"]:
            self.passed.setdefault(step.line, set()).add(waiting.line)
        attempts = [attempt for at in named for attempt in self._attempts(step, at)]
        if attempts:
            state.play(next(asking.fitting(action or options[named[0]].name, attempts)))
            return
        if action and not step.arguments:
            found = list(itertools.islice(asking.fitting(action, [(at, {}) for at in named]), 2))
            if len(found) == 1:
                state.play(found[0])
                return
        some = "; ".join(map(str, state.moves()[:5]))
        raise Failure(
            f"These values do not make a move. {state.prompt} Among the moves are: {some}.",
            f"Give a value for each choice, in order: `play {action or options[0].name}(...)`.",
        )

    def _attempts(self, step: Respond, index: int) -> Iterator[Attempt]:
        option = self.state.asking().menu.options[index]
        at = positions(option, len(step.arguments))
        if at is None:
            return
        meanings = [
            [self._pattern(expr, option.shown[position].value.type) for expr in argument]
            for position, argument in zip(at, step.arguments, strict=True)
        ]
        fitting = ([one for one in patterns if one is not None] for patterns in meanings)
        for patterns in itertools.product(*fitting):
            yield index, dict(zip(at, patterns, strict=True))

    def _items(self, expr: core.Expr) -> list[tuple[int, types.Type]]:
        value = self.state.evaluate(expr)
        if isinstance(expr.type, types.Many):
            return [(item, expr.type.item) for item in value]
        return [(value, expr.type)]

    def _pattern(self, expr: core.Expr, type_: types.Type) -> Pattern | None:
        """None if the argument is of another sort than the value."""
        wanted = type_.item if isinstance(type_, types.Many) else type_
        items = [self._wanted(item, held, wanted) for item, held in self._items(expr)]
        if not all(items):
            return None
        if isinstance(type_, types.Many):
            return tuple(filter(None, items))
        return items[0] if len(items) == 1 else None

    def _wanted(self, item: int, held: types.Type, wanted: types.Type) -> Wanted | None:
        if not isinstance(wanted, types.Thing | types.Place):
            return Wanted(frozenset({item})) if type(held) is type(wanted) else None
        if not isinstance(held, types.Thing | types.Place):
            return None
        world = self.engine.rules.world
        cells = (grid.family.places.get(item) for grid in world.grids)
        ids = {world.things[item].face, *filter(None, cells)}
        return (
            Wanted(frozenset(ids)) if not item or ids & wanted.ids or item in wanted.ids else None
        )

    def _give_outcome(self, step: Respond) -> None:
        """Dice that are rolled one by one take the items of a list in turn."""
        state = self.state
        meanings = [
            [item for expr in exprs for item in self._items(expr)]
            for exprs in itertools.product(*step.arguments)
        ]
        while all(meanings):
            if not state.is_chance:
                raise Failure(f"No such chance event comes before play stops. {state.prompt}")
            held = state.event().form.types
            for items in meanings:
                wanted = [
                    self._wanted(*item, type_) for item, type_ in zip(items, held, strict=False)
                ]
                if len(wanted) == len(held) and all(wanted):
                    state.settle(wanted)
                    meanings = [items[len(held) :]]
                    break
            else:
                state.settle()

    # ---- Expectations

    def _probe(self, probe: Probe) -> None:
        search = Search(self.engine.evaluator, self.state.memory)
        is_refused = not any(
            next(search.ways(clauses, {}), None) is not None for clauses in probe.refusals
        )
        reason = search.reason if is_refused else None
        related = [Related(reason.span, "this refuses it")] if reason else []
        if not self.state.evaluate(probe.condition):
            found = [f"`{span.text}` is {self._actual(value)}" for span, value in probe.actual]
            found += [f"`{reason.name}` refuses the move"] if reason else []
            but = f": {grammar.listed(found)}" if found else ""
            if isinstance(probe.line, statements.Given):
                raise Failure(
                    f"`{probe.span.text}` could not be made true{but}.",
                    "Give the places and tracks that it depends on, each whole, as in "
                    "`purse is [2 coin]`, and no two facts that clash.",
                )
            waiting = f" Play is waiting: {self.state.prompt}" * (self.state.player is not None)
            raise Failure(f"`{probe.span.text}` does not hold{but}.{waiting}", related=related)
        because = probe.line.because if isinstance(probe.line, statements.Expect) else None
        if because and probe.refusals and is_refused and (not reason or reason.name != because):
            actual = f"`{reason.name}`" if reason else "its arguments"
            raise Failure(f"The move is refused by {actual}, not by `{because}`.", related=related)

    def _actual(self, value: core.Expr | dict[int, core.Expr]) -> str:
        evaluate = self.state.evaluate
        if isinstance(value, dict):
            return self.words.names.amount({sort: evaluate(count) for sort, count in value.items()})
        result = evaluate(value)
        if isinstance(result, int):
            return self.words.value(result, value.type)
        if items_of(value.type) & set(self.engine.rules.world.sorts):
            return self.words.value(tuple(result), value.type)
        return f"[{', '.join(self.words.value(item, value.type) for item in result)}]"
