"""Lowers a head to the clauses that list its moves, following it through menus and called rules."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from rulespec_compiler.core import expressions as c
from rulespec_compiler.core import make, walk
from rulespec_compiler.graph import (
    amounts,
    contents,
    costs,
    definitions,
    limits,
    lookups,
    survey,
    values,
)
from rulespec_compiler.graph.context import Env, Lowered, each_part, fault
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, rules, types
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import walk as model_walk

POSSIBLE = "if possible"
"""Names the flag of a `require ..., if possible`, which only the head itself reads."""

Route = tuple[s.Offer, ...]
"""The offers that lead from what is being decided down to one action."""


@attrs.frozen(eq=False)
class Choice:
    """A value of a move. A `blind` one may be a card that its chooser has not seen."""

    variable: e.Variable
    value: c.Expr
    line: s.Choose | None = None
    blind: bool = False


@attrs.frozen(eq=False)
class Tail:
    """The effects of an action, or of a rule that its head went on into."""

    routine: rules.Routine
    lines: s.Block
    env: Env


@attrs.define(eq=False)
class Head:
    """`later` holds the lines of an action `in steps` that are asked after this decision."""

    chooser: c.Expr
    is_listed: bool = True
    clauses: list[c.Clause] = attrs.Factory(list)
    choices: list[Choice] = attrs.Factory(list)
    pays: list[costs.Cost] = attrs.Factory(list)
    tails: list[Tail] = attrs.Factory(list)
    later: tuple[s.Block, Env] | None = None

    def test(self, condition: c.Expr, name: str, line: s.Line | s.Call) -> None:
        if condition is not make.YES:
            reason = c.Reason(name, line.span, line if isinstance(line, s.Line) else None)
            self.clauses.append(c.Test(condition, reason))

    def bound(self, name: str, value: Lowered) -> Lowered:
        def bind(part: c.Expr) -> c.Expr:
            if make.is_simple(part):
                return part
            self.clauses.append(c.Bind(temp := c.Temp(name, type=part.type), part))
            return temp

        return each_part(value, bind)

    def enter(self, call: s.Call, env: Env) -> Env:
        """The names inside a routine that the head goes on into."""
        inner = attrs.evolve(env, values={})
        for parameter, argument in zip(call.routine.parameters, call.arguments, strict=True):
            inner = inner.knowing(
                parameter, self.bound(parameter.name, values.lower_any(argument, env))
            )
        return inner

    def add(self, lines: s.Block, env: Env) -> Env:
        for line in lines:
            match line:
                case s.Let():
                    value = self.bound(line.variable.name, values.lower_any(line.value, env))
                    env = env.knowing(line.variable, value)
                case s.Require():
                    self._require(line, env)
                case s.Move():
                    self._pay(line, env)
                case s.Choose():
                    env = self._choose(line, env)
                case s.Do(call=s.Call() as call):
                    self.follow(call.routine, self.enter(call, env))
        return env

    def follow(self, routine: rules.Routine, env: Env) -> None:
        head, rest = heads.split(routine.body, env.world)
        env = self.add(head, env)
        self.tails.append(Tail(routine, rest, env))

    def _require(self, line: s.Require, env: Env) -> None:
        excused = make.not_(definitions.applies(line, env))
        condition = make.any_of([excused, values.lower(line.condition, env)])
        if line.if_possible:
            picks = (i for i, one in enumerate(self.clauses) if isinstance(one, c.Pick | c.PickSet))
            start = next(picks, len(self.clauses))
            reason = c.Reason(line.name or "", line.span, line)
            possible = c.Exists(
                (*self.clauses[start:], c.Test(condition, reason)), type=types.TRUTH
            )
            self.clauses.insert(start, c.Bind(flag := c.Temp(POSSIBLE, type=types.TRUTH), possible))
            condition = make.any_of([make.not_(flag), condition])
        self.test(condition, line.name or "", line)

    def _pay(self, line: s.Move, env: Env) -> None:
        cost = costs.Cost(line, env)
        can_pay = make.any_of([make.not_(cost.applies), costs.can_pay(cost, self.pays)])
        self.test(can_pay, line.name or "pay", line)
        self.pays.append(cost)

    def _choose(self, line: s.Choose, env: Env) -> Env:
        reason = c.Reason(line.name or line.variable.name, line.span, line)
        if line.how_many == "one":
            temp, blind = self._pick(line, reason, env)
        else:
            source, least, most = offered_set(line, self.chooser, env)
            type_ = attrs.evolve(
                make.many(source), most=min(make.many(source).most, make.bounds(most)[1])
            )
            temp, blind = (
                c.Temp(
                    line.variable.name,
                    type=attrs.evolve(type_, least=min(type_.most, make.bounds(least)[0])),
                ),
                False,
            )
            pick = c.PickSet(temp, source, least, most, reason)
            if self.is_listed:
                self.test(limits.is_listable(pick), reason.name, line)
            self.clauses.append(pick)
        self.choices.append(Choice(line.variable, temp, line, blind))
        return env.knowing(line.variable, temp)

    def _pick(self, line: s.Choose, reason: c.Reason, env: Env) -> tuple[c.Temp, bool]:
        binding, blind = line.binding, may_be_unseen(line.binding.source, self.chooser, env)
        if isinstance(binding.source.type, types.Amount):
            assert isinstance(binding.variable.type, types.Thing)
            source = amounts.sorts_in(binding.source, env, binding.variable.type.ids)
        else:
            source = make.distinct(values.source_of(binding, env))
        tests_later = binding.where is not None and (blind or isinstance(source, c.Range))
        if binding.where and not tests_later:
            loop, _ = values.loop(binding, source, env)
            source = make.collect(loop.temp, [loop])
        source = told_apart(source, blind, self.chooser, env)
        if self.is_listed and not line.suggesting:
            source = limits.walkable(source, binding.source.span)
        temp, suggested = values.temp_for(binding.variable, source), None
        if line.suggesting:
            menu = make.distinct(values.lower(line.suggesting, env))
            suggested = make.only(menu, lambda one: make.contains(source, one))
            if env.world.has_copies(make.ids(source)) and not blind:
                faces = lookups.face(menu, env.context)
                suggested = make.only(
                    source, lambda one: make.contains(faces, lookups.face(one, env.context))
                )
        active = definitions.applies(line, env)
        if active is not make.YES:
            skipped = make.list_of([make.none(temp.type)])
            source, suggested = (
                make.if_(active, source, skipped),
                suggested and make.if_(active, suggested, skipped),
            )
            temp = c.Temp(temp.name, type=make.many(source).item)
        self.clauses.append(c.Pick(temp, source, reason, suggested))
        if tests_later and binding.where:
            meets = values.lower(binding.where, env.knowing(binding.variable, make.present(temp)))
            self.test(make.any_of([make.is_none(temp), meets]), reason.name, line)
        return temp, blind

    def close(self) -> tuple[c.Clause, ...]:
        """The clauses, in which no condition can look at a card that its chooser has not seen."""
        for choice in self.choices:
            if choice.blind and choice.line and isinstance(choice.value, c.Temp):
                at = next(
                    i
                    for i, x in enumerate(self.clauses)
                    if getattr(x, "temp", None) is choice.value
                )
                if walk.mentions(tuple(self.clauses[at + 1 :]), choice.value):
                    sees = make.any_of(
                        [
                            make.is_none(choice.value),
                            _in_view(choice.value, choice.line, self.chooser),
                        ]
                    )
                    self.clauses.insert(
                        at + 1, c.Test(sees, c.Reason(choice.variable.name, choice.line.span))
                    )
        return tuple(self.clauses)

    def fix(self, call: s.Call, env: Env) -> None:
        """Fills the action's first choices with the call's spare arguments."""
        own = heads.choices(call.routine, env.world)
        open_ = [choice for choice in self.choices if choice.line in own]
        for given, choice in zip(call.choices, open_, strict=False):
            at, pick = next(
                (i, x)
                for i, x in enumerate(self.clauses)
                if isinstance(x, c.Pick | c.PickSet) and x.temp is choice.value
            )
            wanted = lookups.face(values.lower(given, env), env.context)
            if isinstance(pick, c.PickSet):
                picked = lookups.face(pick.temp, env.context)
                fits = c.Test(make.compare("==", make.sort(picked), make.sort(wanted)), pick.reason)
                self.clauses.insert(at + 1, fits)
            else:
                source = _narrowed(pick.source, wanted, env)
                self.clauses[at] = attrs.evolve(pick, source=source, suggested=None)


def _narrowed(source: c.Expr, wanted: c.Expr, env: Env) -> c.Expr:
    if isinstance(source, c.Range):
        ends = (("max", source.low), ("min", source.high))
        low, high = (make.arithmetic(word, end, wanted) for word, end in ends)
        return attrs.evolve(source, low=low, high=high)
    return make.only(source, lambda one: make.compare("==", lookups.face(one, env.context), wanted))


def _in_view(card: c.Expr, line: s.Choose, chooser: c.Expr) -> c.Expr:
    message = (
        f"This choice depends on which card `{line.variable.name}` is, and {{0}} cannot see it."
    )
    fix = "Reveal the cards first, or choose without looking: one card, with no condition."
    blind = fault("unseen-card", line.span, message, fix, chooser)
    return make.checked(c.Seen(make.present(card), chooser, type=types.TRUTH), make.YES, blind)


def offered_set(line: s.Choose, chooser: c.Expr, env: Env) -> tuple[c.Expr, c.Expr, c.Expr]:
    """What several can be chosen from, and the fewest and the most that can be taken."""
    source = values.source_of(line.binding, env)
    if may_be_unseen(line.binding.source, chooser, env):
        source = make.only(source, lambda card: _in_view(card, line, chooser))
    loop, _ = values.loop(line.binding, source, env)
    source = make.collect(loop.temp, [loop])
    most = values.lower(line.count, env) if line.count else make.number(make.many(source).most)
    least = most if line.how_many == "exactly" else amounts.ZERO
    active = definitions.applies(line, env)
    return source, make.if_(active, least, amounts.ZERO), make.if_(active, most, amounts.ZERO)


def told_apart(source: c.Expr, blind: bool, chooser: c.Expr, env: Env) -> c.Expr:
    """One of each set of cards that are alike to the chooser."""
    if not blind and not env.world.has_copies(make.ids(source)):
        return source
    if not blind and not any(
        isinstance(part, c.Cards | c.Location) for part in walk.walk(source, True)
    ):
        return make.distinct(lookups.face(source, env.context))  # Cards by name, wherever they lie.
    return c.Distinct(source, chooser, type=attrs.evolve(make.many(source), is_set=False, least=0))


def may_be_unseen(source: e.Expr, chooser: c.Expr, env: Env) -> bool:
    """Whether the source can take cards from a place that the chooser does not see."""
    item = source.type.item if isinstance(source.type, types.Many) else None
    if not isinstance(item, types.Thing) or item.ids.isdisjoint(env.context.survey.hideable):
        return False
    match source:
        case e.Convert(how="contents", operand=place) if isinstance(place.type, types.Place):
            if isinstance(place, e.Read) and getattr(place.what, "visibility", "") == "owner":
                return not (place.subject and make.same(values.lower(place.subject, env), chooser))
            return contents.is_hidden(values.lower(place, env), env.world)
        case e.Members() | e.Read(what=rules.Setting() | rules.Table() | rules.Track()):
            return False
        case e.Each():
            return may_be_unseen(source.binding.source, chooser, env)
        case e.Arithmetic():
            return any(may_be_unseen(side, chooser, env) for side in (source.left, source.right))
        case e.ListOf() if all(isinstance(one, e.Constant) for one in source.items):
            return False
        case e.Read(what=rules.Define() as define):
            reads = model_walk.find((define.value, define.parts), e.Convert)
            places = [one.operand.type for one in reads if one.how in ("contents", "only")]
            nested = any(
                isinstance(read.what, rules.Define) and may_be_unseen(read, chooser, env)
                for read in model_walk.find((define.value, define.parts), e.Read)
            )
            families = [
                f
                for p in places
                if isinstance(p, types.Place)
                for f in env.world.families_of(p.ids)
            ]
            return nested or any(family.visibility != "public" for family in families)
    return True


def routes(call: s.Call) -> Sequence[Route]:
    return list(survey.offers(call.routine)) if call.routine.role == "menu" else [()]


def build(call: s.Call, route: Route, env: Env, taken: dict[s.Offer, c.Slot] | None = None) -> Head:
    """The head of one action, with those of the menus on the way. `you` is the chooser.

    `taken` counts the uses of each offer. Without it, an action `in steps` is taken whole.
    """
    action = route[-1].call.routine if route else call.routine
    env = attrs.evolve(env, chosen=action, shown=frozenset())
    head = Head(make.present(env.you), is_listed=taken is not None)
    for offer in route:
        env = head.add(call.routine.body, head.enter(call, env))
        name = offer.name or offer.call.routine.name
        head.test(definitions.applies(offer, env), name, offer)
        if offer.at_most and taken:
            limit, used = values.lower(offer.at_most, env), make.load(taken[offer])
            head.test(
                make.any_of([make.is_none(limit), make.compare("<", used, make.present(limit))]),
                name,
                offer.call,
            )
        call = offer.call
    inner = head.enter(call, env)
    if not (route and route[-1].name):
        given = ((parameter, inner.values[parameter]) for parameter in action.parameters)
        head.choices += [Choice(one, value) for one, value in given if not isinstance(value, dict)]
    lines, _ = heads.split(action.body, env.world)
    if action.in_steps and taken is not None:
        first, later = _first_step(lines, len(call.choices))
        head.later = later, head.add(first, inner)
    else:
        head.follow(action, inner)
    head.fix(call, env)
    return head


def _first_step(lines: s.Block, fixed: int) -> tuple[s.Block, s.Block]:
    """An action in steps begins with its fixed choices, or else with a first single one."""
    starts = [index for index, line in enumerate(lines) if isinstance(line, s.Choose)]
    first = lines[starts[0]] if starts else None
    taken = fixed or int(isinstance(first, s.Choose) and first.how_many == "one")
    cut = starts[taken] if taken < len(starts) else len(lines)
    return lines[:cut], lines[cut:]


def ways(node: e.Can, env: Env, player: c.Expr) -> list[tuple[c.Clause, ...]]:
    """The heads of which one must allow a move. The call's arguments are read outside them."""
    call, inner = node.call, env.acting(player)
    for given in (*call.arguments, *call.choices):
        if not isinstance(given.type, types.Amount):
            inner = inner.knowing(given, values.lower(given, env))
    return [build(call, route, inner).close() for route in routes(call)]


def can(node: e.Can, env: Env) -> c.Expr:
    def test(player: c.Expr) -> c.Expr:
        return make.any_of(c.Exists(way, type=types.TRUTH) for way in ways(node, env, player))

    return make.let(values.needed(node.player, env), test)
