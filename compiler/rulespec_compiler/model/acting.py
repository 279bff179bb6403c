"""Finds where lines depend on who is acting, before a turn or an `ask` has said so."""

from __future__ import annotations

from collections.abc import Iterator

from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, walk
from rulespec_compiler.model import statements as s

Use = e.Word | s.Decide | s.Choose


def started(line: object, game: rules.Rules) -> list[rules.Routine]:
    """The rules and phases that a `do` may run."""
    if isinstance(line, s.Do) and line.call:
        return [line.call.routine]
    if isinstance(line, s.DoEffect):
        return [call.routine for call in game.calls_of(line)]
    return []


def uses_of_you(node: object, game: rules.Rules, visited: set[object]) -> Iterator[Use]:
    """Each declaration is entered once, and is added to `visited`."""
    inside = list(walk.children(node))
    match node:
        case e.Word(word="you" | "others"):
            yield node
        case s.Decide(player=None) | s.Choose(player=None):
            yield node
            return
        case s.TakeTurns() | s.Together():
            inside = [x for x in inside if not any(x is line for line in node.body)]
    for child in inside:
        yield from uses_of_you(child, game, visited)
    for named, body in _entered(node, game):
        if named not in visited:
            visited.add(named)
            yield from uses_of_you(body, game, visited)


def _entered(node: object, game: rules.Rules) -> list[tuple[object, tuple[object, ...]]]:
    routines = [] if getattr(node, "player", None) else started(node, game)
    routines = node.event.triggers if isinstance(node, s.Announce) else routines
    if isinstance(node, e.Read) and isinstance(node.what, rules.Define):
        return [(node.what, (node.what.value, node.what.parts))]
    if isinstance(node, e.Best):
        return [(node.ranking, node.ranking.criteria)]
    return [(routine, (routine.guard, routine.body)) for routine in routines]
