"""Checks what only shows across rules: where a `require` stands, who `you` is, what `end` ends."""

from __future__ import annotations

from rulespec_compiler.diagnostics import Related, Span, suggest
from rulespec_compiler.model import acting, heads, rules, types, walk
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.semantics import names
from rulespec_compiler.semantics.context import Context, Scope
from rulespec_compiler.syntax import nodes as n

_DEEPEST = 40
_MOST_OFFERS = 5_000
_MOST_CALLS = 100_000


def check(context: Context, doubtful: set[str]) -> None:
    """A line that is at fault is missing here, so after any mistake `doubtful` names may exist."""
    routines = list(context.bodies)
    _check_calls(routines, context)
    is_sound = not context.problems and not any(context.faults_in.values())
    for routine in routines:
        if not context.faults_in.get(routine) and _is_whole(context.bodies[routine]):
            _check_heads(routine, context)
    blocks = {routine.name for routine in routines} | (set() if is_sound else {*doubtful, "turn"})
    for line in walk.find(tuple(routine.body for routine in routines), s.Line):
        blocks.update(heads.block_names(line))
    for routine in routines:
        for end in walk.find(routine.body, s.End):
            _require_block(end.block, end.span, blocks, context)
    for timed in [*context.rules.endings, *context.rules.claims]:
        assert isinstance(timed, rules.Ending | rules.Claim)
        if timed.moment:
            _require_block(timed.moment.block, timed.span, blocks, context)
    _check_uses(routines, blocks, context)
    _check_turns(context)


def _check_uses(routines: list[rules.Routine], blocks: set[str], context: Context) -> None:
    bodies = tuple(routine.body for routine in routines)
    if "turn" in blocks or any(walk.find(bodies, s.Together)):
        return
    for uses in walk.find(bodies, e.Uses):
        message = "This game has no turns, so this count would never start again."
        fix = "Let the players act under `take turns` or `repeat turn`, or count with a `track`."
        context.report("misplaced", uses.span, message, fix)


def _is_whole(line: n.Line) -> bool:
    return not isinstance(line, n.Broken) and all(map(_is_whole, line.body))


def _require_block(name: str, span: Span, known: set[str], context: Context) -> None:
    if name not in known:
        fix = suggest(name, known, "Name a phase, a rule, a step, a loop's pass, or `turn`.")
        if name == "game":
            fix = "Declare an `ending` with the condition that stops the game, or write `end play`."
        context.report("unknown-name", span, f"No part of the game is called `{name}`.", fix)


def _check_heads(routine: rules.Routine, context: Context) -> None:
    world = context.world
    may_have_head = routine.role in ("action", "menu", "rule") and not routine.event
    head, rest = heads.split(routine.body, world) if may_have_head else ((), routine.body)
    if routine.role != "menu":
        _check_effects(rest, context)
        return
    if not any(isinstance(line, s.Offer) for line in rest):
        fix = "List its actions with `offer`."
        context.report("misplaced", routine.span, f"The menu `{routine.name}` offers nothing.", fix)
    effects = [line for line in rest if not isinstance(line, s.Offer | s.Remark | s.Let)]
    effects += [x for x in head if isinstance(x, s.Do) and x.call and _has_effects(x.call, context)]
    for line in effects:
        message = "A menu has only `choose`, `require`, `pay` and `let` lines, and then its offers."
        context.report("misplaced", line.span, message, "Move this line into an action.")


def _has_effects(call: s.Call, context: Context) -> bool:
    _, rest = heads.split(call.routine.body, context.world)
    return not all(isinstance(line, s.Remark) for line in rest)


def _check_effects(block: s.Block, context: Context) -> None:
    """Past a head, only a `choose` can start another."""
    while block:
        line = block[0]
        head, block = block[:1], block[1:]
        if isinstance(line, s.Choose):
            _, block = heads.split_choice(head + block, context.world)
        elif isinstance(line, s.Offer):
            message = "`offer` belongs in a `menu`."
            context.report("misplaced", line.span, message, "Write `may` or `must` here.")
        elif heads.is_condition(line):
            word = "require" if isinstance(line, s.Require) else "pay"
            instead = "a `case`" if word == "require" else "`move`"
            message = f"It is too late for `{word}`: it decides whether a move is allowed at all."
            fix = f"Put it at the top of an action, before its first effect, or use {instead}."
            context.report("misplaced", line.span, message, fix)
        for callee in acting.started(line, context.rules):
            _refuse_late_head(line, callee, context)
        for inner in _blocks(line):
            _check_effects(inner, context)


def _refuse_late_head(line: s.Statement, callee: rules.Routine, context: Context) -> None:
    head, _ = heads.split(callee.body, context.world)
    first = next(filter(_is_clause, heads.lines(head, context.world)), None)
    if first and heads.is_condition(first) and callee.role == "rule":
        message = f"`{callee.name}` starts with a requirement or a cost, which is too late here."
        fix = "Do it at the top of an action, with no `if`, before the first effect."
        context.report("misplaced", line.span, message, fix, Related(first.span, "this one"))


def _is_clause(line: s.Statement) -> bool:
    return isinstance(line, s.Choose) or heads.is_condition(line)


def _blocks(line: s.Statement) -> list[s.Block]:
    if isinstance(line, s.Cases):
        return [case.body for case in line.cases]
    if isinstance(line, s.Decide):
        return [line.otherwise.body] if line.otherwise else []
    return [getattr(line, "body", ())]


def _check_calls(routines: list[rules.Routine], context: Context) -> None:
    """Refuses rules that run each other with no declared depth, or multiply out of bounds."""
    sizes: dict[rules.Routine, tuple[int, int] | None] = {}

    def measure(routine: rules.Routine, above: int) -> tuple[int, int]:
        """How deep its calls go, and how many they come to."""
        sizes[routine], depth, count = None, 0, 1
        for line in walk.find(routine.body, s.Line):
            if not isinstance(line, s.Do | s.Decide | s.Offer) or line.call is None:
                continue
            callee = line.call.routine
            if callee.depth > 1:
                continue
            if callee not in sizes and above <= _DEEPEST:
                measure(callee, above + 1)
            size = sizes.get(callee, (0, 0))
            if size is None:
                message = f"`{callee.name}` starts again here while it is still running."
                fix = "Use `repeat`, or add `, nested at most 3 times` where it is declared."
                context.report("circular", line.span, message, fix)
                continue
            depth, count = max(depth, size[0] + 1), count + size[1]
            most = _MOST_OFFERS if routine.role == "menu" else _MOST_CALLS
            if above + depth > _DEEPEST or count > most:
                message = f"The rules in here nest over {_DEEPEST} deep, or number over {most:,}."
                context.fail("too-large", line.span, message, "Join some of them, or use a loop.")
        sizes[routine] = depth, count
        return depth, count

    for routine in routines:
        if routine not in sizes:
            measure(routine, 0)


def _check_turns(context: Context) -> None:
    """Refuses each `you` that can be reached while it is nobody's turn."""
    game = context.rules
    roots: list[object] = [game.routines[x].body for x in ("setup", "play") if x in game.routines]
    roots += [ending.condition for ending in game.endings]
    roots += [claim.condition for claim in game.claims]
    roots += [game.winner.criteria, game.winner.score] if game.winner else []
    for use in acting.uses_of_you(tuple(filter(None, roots)), game, set()):
        if isinstance(use, e.Word) and types.is_optional(use.type):
            continue  # A power asks whose turn it is, and may find that it is nobody's.
        word = use.span.text if isinstance(use, e.Word) else use.span.text.split()[0]
        message = f"`{word}` is about whoever is acting, and it is nobody's turn here."
        fix = "Put it under `take turns`, name a player, or use `ask PLAYER to ...`."
        kind = names.kind_for(use.span.text, Scope(context), plural=True)
        if kind and kind.per:
            fix = f"Say whose colour is meant, as in `2 of player.{kind.variable}`."
        context.report("nobodys-turn", use.span, message, fix)
