"""Fits a game with probes: checked rules in, a program that plays the same and reports more out.

A mark is a `sometimes` that comes true when a rule is used or a limit is hit. A gauge is a number
worth driving high and low: a track, the fullness of a place, or how near a condition is to turning.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Literal

import attrs
import networkx as nx

from rulespec.checks.reasoning.study import CHANCE, Study, contents_of, is_own
from rulespec.checks.static.false_claim import decided
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core import make
from rulespec_compiler.core import program as p
from rulespec_compiler.core import walk as core_walk
from rulespec_compiler.diagnostics import NOWHERE, RulesError, Span
from rulespec_compiler.graph import lower
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.rules import Claim, Moment
from rulespec_compiler.model.world import PlaceFamily

MOST_GAUGES = 32
LEAD_WEIGHT = 5
"""What a step toward a shared win is worth, beside a point of the game's own `outlook`."""
_YES = e.Constant(1, type=types.TRUTH, span=NOWHERE)
_NUMBER = types.Number(optional=True)


@attrs.frozen
class Mark:
    """`within` is the routine that a step or a case stands in."""

    sort: str
    name: str
    span: Span
    within: str | None = None


@attrs.frozen
class Probed:
    """The first `goals` gauges come from the checks, the endings and the winner."""

    program: p.Program
    marks: dict[Claim, list[Mark]]
    gauges: tuple[core.Function, ...]
    goals: int


def probe(study: Study) -> Probed:
    """Raises `RulesError` for what lowering finds wrong with the game itself."""
    goals = list(itertools.islice(_goals(study), MOST_GAUGES // 2))
    try:
        return _probe(study, [*goals, *_measures(study)][:MOST_GAUGES], len(goals))
    except RulesError:
        # A value that no rule of play reads may be one that cannot be worked out.
        return _probe(study, [], 0)


def _probe(study: Study, gauges: list[e.Expr], goals: int) -> Probed:
    game, named = study.rules, dict[str, list[Mark]]()
    for mark in _named(study):
        named.setdefault(mark.name, []).append(mark)
    marks = {Claim(x, "sometimes", _YES, Moment("before", x)): named[x] for x in named}
    readings = [Claim("gauge", "sometimes", gauge) for gauge in gauges]
    # A false `always` about the data would stop every game at its first move.
    known = decided(study)
    open_ = [claim for claim in game.claims if claim not in known or claim.strength != "always"]
    program = lower(attrs.evolve(game, claims=[*open_, *marks, *readings]))
    read = {check.claim: check.condition for check in program.claims}
    functions = tuple(core.Function("gauge", (), read[claim]) for claim in readings)
    claims = tuple(check for check in program.claims if check.claim not in readings)
    program = attrs.evolve(program, rules=game, claims=claims)
    _mark_cases(program, marks)
    _mark_limits(program, study, marks)
    # A new program, since the old one remembers the graph from before the marks.
    return Probed(attrs.evolve(program), marks, functions, goals)


# ---- Marks


def _named(study: Study) -> Iterator[Mark]:
    for routine in study.routines:
        if routine not in study.reached or routine not in study.rules.routines.values():
            continue
        if routine.role in ("phase", "rule", "action"):
            yield Mark(routine.role, routine.name, routine.span)
        for step in study.lines(s.Step, [routine]):
            if step.name and step.guard:
                yield Mark("step", step.name, step.span, routine.name)


def _new_mark(mark: Mark, marks: dict[Claim, list[Mark]]) -> Claim:
    claim = next((claim for claim, known in marks.items() if known == [mark]), None)
    claim = claim or Claim(mark.name, "sometimes", _YES, span=mark.span)
    marks[claim] = [mark]
    return claim


def _add_after(program: p.Program, more: Callable[[p.Block, p.Operation], p.Verify | None]) -> None:
    for number in program.blocks:
        block = program.block(number)
        steps = (step for one in block.operations for step in (one, more(block, one)) if step)
        program.blocks[number] = attrs.evolve(block, operations=tuple(steps))


def _mark_cases(program: p.Program, marks: dict[Claim, list[Mark]]) -> None:
    def more(block: p.Block, step: p.Operation) -> p.Verify | None:
        if not (isinstance(step, p.Enter) and step.what == "case"):
            return None
        mark = Mark("case", step.name, step.span, block.routine.name if block.routine else None)
        return p.Verify(_new_mark(mark, marks), make.YES)

    _add_after(program, more)


def _limit_in(node: e.Expr | None) -> Mark | None:
    settings = (read.what for read in walk.find(node, e.Read) if read.what.in_a_program)
    return next((Mark("limit", one.name, one.span) for one in settings), None)


def _mark_limits(program: p.Program, study: Study, marks: dict[Claim, list[Mark]]) -> None:
    """A loop's limit is hit when it stops the loop, and an offer's when it has been used up."""
    loops = {x.span: _limit_in(x.repetition.at_most) for x in study.lines(s.Line) if x.repetition}
    offers = {x.call.span: _limit_in(x.at_most) for x in study.lines(s.Offer)}
    used_up: dict[core.Slot, p.Verify] = {}
    graph = program.graph.copy()
    for number in list(program.blocks):
        block = program.block(number)
        for step in block.operations:
            if isinstance(step, p.Tick) and (mark := loops.get(step.fault.span)):
                _mark_way_out(program, graph, number, _new_mark(mark, marks))
        options = block.exit.options if isinstance(block.exit, p.Decision) else ()
        for test in (x for option in options for x in option.clauses if isinstance(x, core.Test)):
            if test.reason.line is None and (mark := offers.get(test.reason.span)):
                parts = list(core_walk.walk(test.condition))
                loads = [part for part in parts if isinstance(part, core.Load)]
                if len(loads) == 1 and not any(isinstance(x, core.Temp) for x in parts):
                    claim = _new_mark(mark, marks)
                    used_up[loads[0].slot] = p.Verify(claim, make.not_(test.condition))

    def more(_: p.Block, step: p.Operation) -> p.Verify | None:
        is_use = isinstance(step, p.Store) and not isinstance(step.value, core.Const)
        return used_up.get(step.slot) if isinstance(step, p.Store) and is_use else None

    _add_after(program, more)


def _mark_way_out(program: p.Program, graph: nx.DiGraph[int], body: int, claim: Claim) -> None:
    """The test of a loop's limit is the last branch before its body with several ways in."""
    at = body
    while graph.in_degree(at) == 1:
        (at,) = graph.predecessors(at)
        test = program.block(at)
        if isinstance(branch := test.exit, p.Branch) and _counts_passes(branch.condition):
            new = max(graph) + 1
            marked = p.Block((p.Verify(claim, make.YES),), p.Jump(branch.then), test.routine)
            program.blocks[new] = marked
            program.blocks[at] = attrs.evolve(test, exit=attrs.evolve(branch, then=new))
            graph.remove_edge(at, branch.then)
            graph.add_edges_from([(at, new), (new, branch.then)])
            return
        if at == body:
            return


def _counts_passes(condition: core.Expr) -> bool:
    loads = (part for part in core_walk.walk(condition) if isinstance(part, core.Load))
    return any(load.slot.name == "passes" and not load.slot.track for load in loads)


# ---- Gauges


def _extreme(word: str, value: e.Expr, bindings: tuple[e.Binding, ...]) -> e.Expr:
    if not bindings:
        return value
    every = e.Collect(value, bindings, type=types.Many(_NUMBER, types.LARGEST), span=NOWHERE)
    return e.Total(word, every, type=_NUMBER, span=NOWHERE)  # type: ignore[arg-type]


def _over(subject: e.Variable | None) -> tuple[e.Binding, ...] | None:
    """A loop over all that a subject can be, or None if that is no list of things."""
    if subject is None:
        return ()
    if not isinstance(subject.type, types.Thing) or not subject.type.ids:
        return None
    ids = tuple(sorted(subject.type.ids))
    source = e.Constant(ids, type=types.Many(subject.type, len(ids), True), span=NOWHERE)
    return (e.Binding(subject, source, None),)


def _goals(study: Study) -> Iterator[e.Expr]:
    hints = (one for one in study.declared(rules.Define) if one.name == "outlook")
    outlooks = [reading for define in hints for reading in _reading(define, study)]
    winner = study.rules.winner
    assert winner
    if leads := [lead for line in winner.criteria if (lead := _lead(line, winner, study))]:
        total = functools.reduce(lambda one, other: _work("+", one, other), leads)
        weight = e.Constant(LEAD_WEIGHT, type=types.Number(LEAD_WEIGHT, LEAD_WEIGHT), span=NOWHERE)
        # An outlook is costly to read, so it is not watched a second time by itself.
        yield _work("+", outlooks.pop(0), _work("*", weight, total)) if outlooks else total
    yield from outlooks
    tests = [claim.condition for claim in study.rules.claims if claim.strength != "aim"]
    for test in filter(None, (*tests, *(ending.condition for ending in study.rules.endings))):
        yield from _margins(test, (), study)
    for line in winner.criteria:
        yield from _margins(line.value, _over(winner.variable) or (), study)
    yield from _brinks(study)


def _brinks(study: Study) -> Iterator[e.Expr]:
    """The numbers that are a fault if they go too far: divisors, and the keys of tables."""
    lets = {line.variable: line.value for line in study.lines(s.Let)}
    defines = walk.walk(tuple(map(contents_of, study.declared(rules.Define))))
    for node in (*study.lines(e.Node), *defines):
        match node:
            case e.Arithmetic(operator="/" | "mod"):
                numbers: list[e.Expr] = [
                    e.Negative(node.right, type=node.right.type, span=node.span)
                ]
            case e.Read(what=rules.Table(is_field=False)):
                numbers = list(node.arguments)
            case _:
                continue
        for number in numbers:
            number = _spelt_out(number, lets)
            bound = {binding.variable for binding in walk.find(number, e.Binding)}
            free = dict.fromkeys(local.variable for local in walk.find(number, e.Local))
            loops = [_over(variable) for variable in free if variable not in bound]
            is_number = isinstance(number.type, types.Number) and not number.type.optional
            if is_number and all(loops) and len(loops) < 3 and _is_readable(number, study):
                yield _extreme("max", number, tuple(x for loop in loops for x in loop or ()))


def _spelt_out(number: e.Expr, lets: Mapping[e.Variable, e.Expr]) -> e.Expr:
    match number:
        case e.Convert(how="fit"):
            return _spelt_out(number.operand, lets)
        case e.Negative():
            return attrs.evolve(number, operand=_spelt_out(number.operand, lets))
        case e.Local():
            return lets.get(number.variable, number)
    return number


def _work(word: Literal["+", "-", "*"], left: e.Expr, right: e.Expr) -> e.Expr:
    return e.Arithmetic(word, left, right, type=types.Number(), span=left.span)


def _lead(line: rules.Criterion, winner: rules.Ranking, study: Study) -> e.Expr | None:
    """By how much the players together meet a requirement for winning."""
    test = line.value
    if line.how != "require" or not isinstance(test, e.Compare) or test.operator == "is":
        return None
    is_shared = all(local.variable is not winner.variable for local in walk.find(test, e.Local))
    if not (is_shared and any(_margins(test, (), study))):
        return None
    sides = (test.left, test.right) if test.operator in (">", ">=") else (test.right, test.left)
    return _work("-", *sides)


def _margins(node: e.Expr, around: tuple[e.Binding, ...], study: Study) -> Iterator[e.Expr]:
    """How far each comparison is from its other side, for whoever is furthest above and below."""
    match node:
        case e.Logic() | e.Not():
            for part in node.operands if isinstance(node, e.Logic) else (node.operand,):
                yield from _margins(part, around, study)
        case e.Total(function="any" | "all", items=e.Collect() as items):
            yield from _margins(items.value, (*around, *items.bindings), study)
        case e.Compare(left=left, right=right) if _is_readable(node, study):
            if all(isinstance(x.type, types.Number) and not x.type.optional for x in (left, right)):
                word = "min" if node.operator in (">", ">=") and len(around) > 1 else "max"
                yield _extreme(word, _work("-", left, right), around)


def _is_readable(node: object, study: Study) -> bool:
    """Whether it changes, and can be read at any decision by nobody in particular."""
    is_personal = study.sources(node) & {"you", "others", "winner", "ending", CHANCE}
    return bool(study.reads(node)) and not is_personal


def _measures(study: Study) -> Iterator[e.Expr]:
    tracks = [one for one in study.rules.tracks if not one.is_counter and is_own(one.span)]
    defines = [one for one in study.declared(rules.Define) if not one.in_a_program]
    places = [one for one in study.declared(PlaceFamily) if one in study.filled]
    for group in itertools.zip_longest(tracks, places, defines):
        for named in filter(None, group):
            yield from _reading(named, study)


def _reading(named: rules.Track | rules.Define | PlaceFamily, study: Study) -> Iterator[e.Expr]:
    bindings, subject = _over(named.subject), named.subject
    if bindings is None or (isinstance(named, rules.Define) and named.parameters):
        return
    owner = e.Local(subject, type=subject.type, span=NOWHERE) if subject else None
    value: e.Expr = e.Read(named, owner, type=named.type, span=named.span)
    if isinstance(named, PlaceFamily) or isinstance(named.type, types.Many):
        value = e.Total("count", value, type=types.Number(0), span=NOWHERE)
    is_number = isinstance(value.type, types.Number) and not value.type.optional
    if is_number and _is_readable(value, study):
        yield _extreme("max", value, bindings)
