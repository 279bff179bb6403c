"""Checks an example, and works out the changes that make each `given` true."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs

from rulespec_compiler.diagnostics import Related
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, rules, types, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics import expressions, modifiers, names, notes, statements
from rulespec_compiler.semantics.context import Scope
from rulespec_compiler.syntax import nodes as n


def _facts(node: n.Expr) -> Iterator[n.Expr]:
    if isinstance(node, n.Binary) and node.operator == "and":
        yield from _facts(node.left)
        yield from _facts(node.right)
    else:
        yield node


def _assignments(line: n.Example) -> Iterator[tuple[str, n.Expr]]:
    """Each `given NAME is VALUE`, and each bare `given NAME` as yes."""
    for given in line.body:
        for fact in _facts(given.facts) if isinstance(given, n.Given) else ():
            match fact:
                case n.Binary("is", n.Name(name), value):
                    yield name, value
                case n.Name(name):
                    yield name, n.Name("yes", span=fact.span)
                case n.Unary("not", n.Name(name)):
                    yield name, n.Name("no", span=fact.span)


def check(line: n.Example, header: n.Game, scope: Scope) -> rules.Example | None:
    """An example is left out if it is for a number of players that a variant has ruled out."""
    context, counts = scope.context, scope.context.rules.player_counts
    scope = attrs.evolve(scope, purpose="check")
    example = rules.Example(line.title, counts[0], {}, **context.named(line, line))
    applies, settings = True, {}
    for name, node in _assignments(line):
        if name == "players" and not names.is_declared(name, scope):
            if not isinstance(node, n.Number) or node.value not in counts:
                if isinstance(node, n.Number) and _is_recounted(header, line):
                    return None
                message = f"This game is for {counts[0]} to {counts[-1]} players."
                context.fail("example-failed", node.span, message, "Give a number in that range.")
            example.players = node.value
        elif setting := context.rules.settings.get(name):
            value = expressions.fixed(node, setting.type, scope)
            settings[name] = node.text if isinstance(node, n.Name) else node.span.text
            applies = applies and value == setting.value
    example.settings = settings
    context.made[id(line)] = example
    if applies and example.players == scope.world.players:
        known = len(context.problems)
        example.lines = tuple(_lines(line, scope))
        if len(context.problems) == known:
            _refuse_unmade_moves(example.lines, scope)
    return example


def _refuse_unmade_moves(lines: Sequence[s.ExampleLine], scope: Scope) -> None:
    """An `expect` after a move that is asked for and never made would test nothing of it."""
    waiting: s.Decide | None = None
    for line in lines:
        match line:
            case s.Start(statement=s.Decide(may=False) as asked, complete=False):
                waiting = asked
            case s.Start() | s.Answer():
                waiting = None
            case s.Expect() if waiting and not any(walk.find(line.condition, e.Can)):
                name = waiting.call.routine.name
                message = f"This is tested before any move of `{name}` has been chosen."
                fix = "Make the move first, with a `play` line or with its choices in brackets."
                asked_here = Related(waiting.span, "this waits for a choice")
                scope.context.report("misplaced", line.span, message, fix, asked_here)
                waiting = None


def _is_recounted(header: n.Game, example: n.Example) -> bool:
    """Whether another file than the example's has set the number of players."""
    counts = (x for x in header.body if isinstance(x, n.Credit) and x.name.text == "players")
    return next(counts).value.span.source is not example.span.source


def _lines(example: n.Example, scope: Scope) -> Iterator[s.ExampleLine]:
    remarks: list[n.Line] = []
    for line in [*example.body, None]:
        if isinstance(line, notes.NOTE):
            remarks.append(line)
            continue
        if remarks:
            yield s.Remark(span=remarks[0].span, notes=notes.check(remarks, scope))
            remarks = []
        if line and not isinstance(line, n.Broken):
            with scope.context.apart(*([line.name.text] if isinstance(line, n.Let) else [])):
                made, scope = _line(line, scope.for_line(line))
                yield made


def _line(line: n.Line, scope: Scope) -> tuple[s.ExampleLine, Scope]:
    match line:
        case n.Given():
            return _given(line, scope), scope
        case n.Answer():
            return _answer(line, scope), scope
        case n.Expect():
            return _expect(line, scope), scope
    statement, scope = statements.check(line, scope)
    if isinstance(statement, s.Let):
        return statement, scope
    complete = False
    if isinstance(statement, s.Decide) and not statement.may and not statement.repetition:
        call = statement.call
        choices = heads.choices(call.routine, scope.world)
        complete = call.routine.role == "action" and len(call.choices) == len(choices)
    return s.Start(statement, complete, span=line.span), scope


def _expect(line: n.Expect, scope: Scope) -> s.Expect:
    modifiers.allow(line, scope.context, "because", *modifiers.ROUNDING)
    condition, because = (
        expressions.condition(line.condition, scope),
        modifiers.word(line, "because"),
    )
    if because and not (isinstance(condition, e.Not) and isinstance(condition.operand, e.Can)):
        fix = "Write `expect player_1 cannot ACTION(...), because NAME`."
        scope.context.fail("misplaced", because.span, "`because` goes with `cannot`.", fix)
    return s.Expect(condition, because.text if because else None, **statements.common(line, scope))


def _meanings(node: n.Expr, scope: Scope) -> tuple[e.Expr, ...]:
    """What an argument may mean, before it is known which move it is for."""
    if ids := names.candidates(node, scope):
        return tuple(names.thing(id_, node.span) for id_ in ids)
    listed = [names.candidates(item, scope) for item in getattr(node, "items", ())]
    if isinstance(node, n.ListOf) and listed and all(len(ids) > 1 for ids in listed):
        kinds = set.intersection(*(set(scope.world.kinds_of(ids)) for ids in listed))
        ordered = [kind for kind in scope.world.kinds_of(listed[0]) if kind in kinds]
        return tuple(expressions.check(node, scope, kind.type) for kind in ordered)
    value = to.plain(expressions.check(node, scope), scope)
    numbered = scope.context.things.get(str(node.value), ()) if isinstance(node, n.Number) else ()
    value = to.as_list(value, scope) if isinstance(value.type, types.Amount) else value
    return value, *(names.thing(id_, node.span) for id_ in numbered)


def _is_value(name: str, scope: Scope) -> bool:
    return names.is_declared(name, scope) or name in (*scope.world.kinds, "yes", "no")


def _answer(line: n.Answer, scope: Scope) -> s.Answer:
    context, move = scope.context, line.move
    modifiers.allow(line, context, "by", "exactly")
    by, times = modifiers.value(line, "by"), modifiers.value(line, "exactly")
    by_chance = by == n.Name("chance", span=line.span)
    callee = move.callee if isinstance(move, n.Call) else move
    name = callee.text if isinstance(callee, n.Name) else None
    action, written = None, (move,)
    if name and not by_chance and name in context.move_names and name not in scope.variables:
        action, written = name, move.arguments if isinstance(move, n.Call) else ()  # type: ignore[assignment]
    elif isinstance(move, n.Call) and name in context.choice_names and not by_chance:
        action, written = name, move.arguments  # type: ignore[assignment]
    elif isinstance(callee, n.Name) and not _is_value(callee.text, scope):
        names.no_such_move(callee, scope)
    count = expressions.fixed(times, types.Number(1, 1000), scope) if times else 1
    assert isinstance(count, int)
    return s.Answer(
        action,
        tuple(_meanings(node, scope) for node in written),
        expressions.player(by, scope) if by and not by_chance else None,
        by_chance,
        count,
        **statements.common(line, scope),
    )


def _given(line: n.Given, scope: Scope) -> s.Given:
    facts = expressions.condition(line.facts, scope)
    you = None
    for fact in facts.operands if isinstance(facts, e.Logic) else (facts,):
        if (
            isinstance(fact, e.Compare)
            and isinstance(fact.left, e.Word)
            and fact.left.word == "you"
        ):
            you = to.as_player(fact.right, scope)
    return s.Given(facts, tuple(_changes(facts, scope)), you, **statements.common(line, scope))


def _changes(fact: e.Expr, scope: Scope) -> Iterator[s.Statement]:
    """A fact that gives no change must be true already; running the example tests that."""
    span = fact.span
    match fact:
        case e.Logic(operator="and"):
            for operand in fact.operands:
                yield from _changes(operand, scope)
        case e.Total(function="all", items=e.Collect() as each):
            body = tuple(_changes(each.value, scope))
            for binding in reversed(each.bindings):
                body = (s.ForEach(binding, body, span=span),)
            yield from body
        case e.Read(what=rules.Track()):
            yield s.Change("set", fact, e.Constant(True, type=fact.type, span=span), span=span)
        case e.Not(operand=e.Read(what=rules.Track()) as track):
            yield s.Change("set", track, e.Constant(False, type=fact.type, span=span), span=span)
        case e.Compare(operator="is", left=e.Read(what=rules.Track()) as track):
            yield s.Change("set", track, fact.right, span=span)
        case e.Compare(operator="is"):
            yield from _arrangement(fact, scope)
        case e.Fullness(state="empty") if isinstance(fact.subject.type, types.Place):
            nothing = e.ListOf((), type=types.EMPTY, span=span)
            yield s.Arrange(fact.subject, nothing, "exactly", span=span)
        case e.Fullness(state="empty", subject=e.Read(what=rules.Track()) as track):
            yield s.Change("set", track, e.ListOf((), type=types.EMPTY, span=span), span=span)
        case e.IsIn() if isinstance(fact.collection.type, types.Place):
            yield s.Arrange(fact.collection, fact.item, "in", span=span)


def _arrangement(fact: e.Compare, scope: Scope) -> Iterator[s.Statement]:
    left, what = fact.left, fact.right
    on_top = isinstance(left, e.EndOf) and left.end in ("top", "last")
    if isinstance(left, e.EndOf) and on_top:
        left = left.items
    if not isinstance(left, e.Convert) or left.how not in ("contents", "number", "only"):
        return
    if isinstance(left.operand.type, types.Place):
        sorts = scope.world.sorts_in(left.operand.type.ids)
        what = (sorts and to.try_amount(what, sorts, scope)) or what
        yield s.Arrange(left.operand, what, "top" if on_top else "exactly", span=fact.span)
