"""The head of a move, before names have a meaning: a branch goes in, the lines of its head out.

It follows `model.heads`, so that a change can keep clear of what makes a move legal.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rulespec_compiler.diagnostics import Diagnostic, Related, RulesError
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.variants.tree import NOTES, Branch, Edit

_DEEPEST = 40


def is_condition(line: n.Line) -> bool:
    return isinstance(line, n.Require) or (isinstance(line, n.Transfer) and line.verb == "pay")


def is_clause(line: n.Line) -> bool:
    """A requirement, a cost, or a choice that is part of the move."""
    if isinstance(line, n.Choose):
        return not (line.player or line.modifier("if_possible"))
    return is_condition(line)


def opening(lines: Sequence[Branch]) -> list[Branch]:
    """The lines before the first effect."""
    passive = (n.Let, *NOTES)
    effects = (
        at
        for at, one in enumerate(lines)
        if not (is_clause(one.line) or isinstance(one.line, passive))
    )
    return list(lines[: next(effects, len(lines))])


def routines_of(branch: Branch) -> dict[str, Branch]:
    *_, root = branch.lineage()
    return {one.line.name.text: one for one in root.body() if isinstance(one.line, n.Routine)}


def callee_of(line: n.Line) -> str | None:
    """The name that a line calls, unless a card says which rule it is."""
    if not isinstance(line, n.Invoke):
        return None
    target = line.target.callee if isinstance(line.target, n.Call) else line.target
    return target.text if isinstance(target, n.Name) else None


class Heads:
    """Good until a declaration next changes."""

    def __init__(self, branch: Branch) -> None:
        self.routines = routines_of(branch)

    def of(self, routine: Branch) -> list[Branch]:
        """Its own lines up to the last of its head. Only a move has one, or a rule within one."""
        return self._split(routine, {}, 0)[0] if self.is_move(routine) else []

    def is_move(self, routine: Branch) -> bool:
        if _role(routine) != "rule":
            return _role(routine) in ("action", "menu")
        reached: dict[Branch, tuple[list[Branch], bool]] = {}
        for one in self.routines.values():
            if _role(one) in ("action", "menu"):
                self._split(one, reached, 0)
        return routine in reached and bool(reached[routine][0])

    def mixed_rule(self, routine: Branch) -> str | None:
        """The called rule in which the head stops and the effects start, if there is one."""
        head = self.of(routine)
        callee = self._called(head[-1].line) if head else None
        return callee_of(head[-1].line) if callee and self._split(callee, {}, 0)[1] else None

    def conditions(self, routine: Branch) -> Iterator[Branch]:
        for one in self.of(routine):
            callee = self._called(one.line)
            inner = callee.descendants() if callee else ()
            if any(is_condition(found.line) for found in (one, *inner)):
                yield one

    def _called(self, line: n.Line) -> Branch | None:
        callee = self.routines.get(callee_of(line) or "") if _is_plain_call(line) else None
        return callee if callee and _role(callee) == "rule" else None

    def _split(
        self, routine: Branch, known: dict[Branch, tuple[list[Branch], bool]], depth: int
    ) -> tuple[list[Branch], bool]:
        """The head, and whether anything follows it."""
        if routine in known or depth > _DEEPEST:
            return known.get(routine, ([], True))
        known[routine] = [], True
        body = [one for one in routine.body() if not isinstance(one.line, NOTES)]
        length = 0
        for at, one in enumerate(body, 1):
            line = one.line
            if is_clause(line):
                length = at
            elif callee := self._called(line):
                head, goes_on = self._split(callee, known, depth + 1)
                length = at if head else length
                if goes_on or not head:
                    break
            # A variant's own rules are declared after its changes, so one may yet have a head.
            elif not isinstance(line, n.Let | n.Broken) and not self._is_undeclared(line):
                break
        known[routine] = body[:length], length < len(body)
        return known[routine]

    def _is_undeclared(self, line: n.Line) -> bool:
        return _is_plain_call(line) and callee_of(line) not in (None, "nothing", *self.routines)


def _role(branch: Branch) -> str:
    return branch.line.role if isinstance(branch.line, n.Routine) else ""


def _is_plain_call(line: n.Line) -> bool:
    is_do = isinstance(line, n.Invoke) and line.verb == "do"
    return is_do and all(one.kind == "named" for one in line.modifiers)


def conditions_round(branch: Branch) -> list[Branch]:
    """The requirements and costs of the move that a change to this branch is made in."""
    lineage = branch.principal().lineage()
    routine = next((one for one in lineage if _role(one) and not one.group), None)
    return list(Heads(routine).conditions(routine)) if routine else []


def check_kept(conditions: Sequence[Branch], edit: Edit) -> None:
    """Refuses a change that has put an effect above one of the lines that make a move legal."""
    live = [one for one in conditions if not one.removal()]
    live = [one.principal() for one in live if any(map(_may_be_head, one.lines()))]
    kept = conditions_round(live[0]) if live else []
    lost = [one for one in live if not one.group and _may_be_head(one.line) and one not in kept]
    if not lost:
        return
    routine = next(one.line for one in lost[0].lineage() if isinstance(one.line, n.Routine))
    for one in lost:
        # Otherwise the checker would report each of them again, in the base game.
        one.removed_by = edit
    name = routine.name.text
    raise RulesError(
        Diagnostic(
            "misplaced-change",
            edit.line.span,
            f"This would put a requirement or cost of `{name}` after an effect or inside a block, "
            "where it is too late to decide whether the move is allowed.",
            f"Put effects under `add before {name}:`, which runs them once the move is chosen and "
            f"paid, or under `add after {name}:`. To drop the line, `remove` it.",
            related=(Related(lost[0].line.span, "this one"),),
        )
    )


def _may_be_head(line: n.Line) -> bool:
    return is_condition(line) or _is_plain_call(line)
