"""`add before`, `add after`, `add to` and new declarations: lines go in, and are given a place.

Lines land where they make sense: a requirement in its action's head, a case before `otherwise`,
a new rule before the examples. Insertions at one place keep the order in which they were made.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from rulespec_compiler.diagnostics import Diagnostic, Related, RulesError, error
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.walk import walk
from rulespec_compiler.variants.afterwards import ends_within, is_afterwards
from rulespec_compiler.variants.conflicts import admit
from rulespec_compiler.variants.fitting import check_fit, fits, is_head
from rulespec_compiler.variants.heads import Heads, callee_of, is_clause, is_condition, opening
from rulespec_compiler.variants.naming import names_a_pass, pass_name
from rulespec_compiler.variants.originals import does_original, reads_original
from rulespec_compiler.variants.replacing import open_up
from rulespec_compiler.variants.tree import (
    NOTES,
    Branch,
    Edit,
    Layer,
    can_decline,
    grow,
    is_otherwise,
    keep_cases_apart,
    rules_of,
    takes_otherwise,
)

_CHECKS = (n.Claim, n.Example, n.Accept)


def insert(branch: Branch, change: n.Insert, layer: Layer, target: str) -> bool:
    """False if the change has nothing left to do."""
    lines, position, edit = change.body, change.position, Edit(layer, change)
    if does_original(lines) or reads_original(*lines):
        message = "Nothing is replaced here, so there is no `original`."
        raise error("no-original", change.span, message, f"Write `replace {target}:` instead.")
    if branch.removal():
        return admit(branch, edit, target)
    principal, holder = branch.principal(), branch.holder()
    new = grow(lines, layer)
    for one in new:
        one.edits.append(edit)
    declares = any(isinstance(line, n.Declaration) for line in lines)
    if position == "to" and isinstance(principal.line, n.Section) and declares:
        check_fit(holder.line, lines, target)
        _join_section(holder, branch, new)
    elif position == "to" or names_a_pass(change, principal) or not _all_fit(holder, lines):
        # `add after prep:` with instructions can only mean the end of that phase.
        inside = not principal.group and (position == "to" or _all_fit(principal, lines))
        check_fit((principal if inside else holder).line, lines, target)
        open_up(principal, lines, principal.layer)
        _put_inside(principal, change, new, target)
    else:
        _check_beside(principal, change, target)
        _put_beside(branch, position, new)
    joins = position == "to" or isinstance(principal.line, n.Case)
    if not (joins and all(isinstance(line, n.Case) for line in rules_of(lines))):
        keep_cases_apart(new)
    return True


def _all_fit(holder: Branch, lines: Sequence[n.Line]) -> bool:
    return all(fits(holder.line, line) for line in lines)


def _put_inside(holder: Branch, change: n.Insert, new: Sequence[Branch], target: str) -> None:
    heads, position = Heads(holder), change.position
    is_move = heads.is_move(holder)
    if is_move:
        _check_move(holder, change, heads.mixed_rule(holder), target)
    leads = opening(new) == list(new) and not _reads(change.body, heads.of(holder))
    if position == "before" and (not is_move or leads):
        _put_first(holder, new)
        return
    if is_move and position != "after":
        start = opening(new)
        last = max((at for at, one in enumerate(start, 1) if is_condition(one.line)), default=0)
        last = len(start) if last and len(start) == len(new) else last
        if last:
            _put_below_head(holder, heads, new[:last])
        new = new[last:]
    if position == "before":
        _put_below_head(holder, heads, new, ("effects", holder))
    elif position == "after" and _takes_afterwards(holder) and rules_of(change.body):
        last_lines = Branch(n.Step(None, span=change.span), new[0].layer, group=True)
        last_lines.anchor = ("last", holder)
        last_lines.append(new)
        holder.append([last_lines])
    else:
        _put_last(holder, new)


def _reads(lines: Sequence[n.Line], head: Sequence[Branch]) -> bool:
    """Whether the lines use a name that the head gives."""
    given = {one.line.name for one in head if isinstance(one.line, n.Let)}
    given |= {one.line.binding.name for one in head if isinstance(one.line, n.Choose)}
    return any(isinstance(node, n.Name) and node in given for x in lines for node in walk(x))


def _takes_afterwards(holder: Branch) -> bool:
    line = holder.line
    return line.role != "menu" if isinstance(line, n.Routine) else bool(pass_name(line))


def _check_move(holder: Branch, change: n.Insert, mixed_rule: str | None, target: str) -> None:
    """Refuses lines that have no place in an action or a menu that agrees with their words."""
    lines = rules_of(change.body)
    effect = next((line for line in lines if not is_head(line)), None)
    if isinstance(holder.line, n.Routine) and holder.line.role == "menu":
        if effect and not isinstance(effect, n.Broken) and not callee_of(effect):
            fix = (
                f"Write `add {change.position} ACTION:` for one of its actions, or add the lines "
                f"beside the `must` or `may` that calls `{target}`. `rulespec targets` lists them."
            )
            message = f"`{target}` is a menu, which offers actions and has no effects of its own."
            raise error("misplaced-change", effect.span, message, fix)
        if change.position == "after" and any(map(is_clause, lines)):
            message = f"A choice, requirement or cost of `{target}` comes before its offers."
            raise error("misplaced-change", change.span, message, f"Write `add to {target}:`.")
        return
    if effect and mixed_rule and change.position == "before":
        message = f"`{target}` is chosen, paid and begun in `{mixed_rule}`, with no room between."
        fix = f"Write `add before {mixed_rule}:`, or `add after {target}.{mixed_rule}:`."
        raise error("misplaced-change", change.span, message, fix)
    # Below an effect, a requirement can only belong to a new choice.
    is_open = change.position != "after"
    for line in lines:
        if is_condition(line) and not is_open:
            instead = "`, if` on the effects" if isinstance(line, n.Require) else "`move`"
            message = f"This decides whether `{target}` is allowed, so it cannot follow an effect."
            fix = f"Put it first under `add to {target}:`, or use {instead}."
            raise error("misplaced-change", line.span, message, fix)
        if not (is_condition(line) or isinstance(line, n.Let | n.Broken)):
            is_open = isinstance(line, n.Choose) or (is_open and bool(callee_of(line)))


def _check_beside(branch: Branch, change: n.Insert, target: str) -> None:
    """Refuses instructions whose place beside a line may not be the one that was meant."""
    lines = rules_of(change.body)
    if branch.group or all(isinstance(line, n.Case | n.Broken) for line in lines):
        return
    body = [one.line for one in branch.holder().body() if not isinstance(one.line, NOTES)]
    at = next(at for at, line in enumerate(body) if line is branch.line)
    pair = body[at : at + 2] if change.position == "after" else body[max(at - 1, 0) : at + 1]
    in_a_run = len(pair) == 2 and all(isinstance(line, n.Case) for line in pair)
    if in_a_run and not is_otherwise(pair[0]):
        edge = "last" if change.position == "after" else "first"
        message = f"`{target}` is one of several cases, and these lines would run for all of them."
        fix = (
            f"For this case alone, write `add to {target}:`. "
            f"For all, add them {change.position} the {edge} case."
        )
        raise error("misplaced-change", change.span, message, fix)
    whole = branch.lines()[0]
    if change.position == "after" and (end := next(ends_within(whole), None)):
        following = "put `add before` the next line" if body[at + 1 :] else "`add to` its block"
        raise RulesError(
            Diagnostic(
                "misplaced-change",
                change.span,
                f"`{target}` can `end {end.name.text}`, which would skip these lines.",
                f"To run them even then, write `add to {target}:`, with `finally:` below it and "
                f"the lines under that. To run them only if play goes on, {following}.",
                related=(Related(end.span, "play leaves here"),),
            )
        )


def _put_first(holder: Branch, new: Sequence[Branch]) -> None:
    anchor = ("first", holder)
    earlier = [at for at, child in enumerate(holder.children) if child.anchor == anchor]
    for one in new:
        one.anchor = anchor
    holder.insert(earlier[-1] + 1 if earlier else 0, new)


def _put_below_head(
    holder: Branch, heads: Heads, new: Sequence[Branch], anchor: tuple[str, Branch] | None = None
) -> None:
    """With an anchor they are effects. Without, they join the head, and can read all its names."""
    body = holder.body()
    if anchor:
        above = heads.of(holder)
        above += [one for one in body if any(x.anchor == anchor for x in one.lineage())]
    else:
        above = heads.of(holder)[: -1 if heads.mixed_rule(holder) else None]
    start = max((body.index(one) + 1 for one in above), default=0)
    passed = NOTES if anchor else (n.Let, *NOTES)
    for one in new:
        one.anchor = anchor
    _put_above(holder, next((x for x in body[start:] if not isinstance(x.line, passed)), None), new)


def _put_last(holder: Branch, new: Sequence[Branch]) -> None:
    lines = rules_of(one.line for one in new)
    body = [one for one in holder.body() if not isinstance(one.line, NOTES)] if lines else []
    barrier: Branch | None = None
    while body and _comes_last(body[-1], holder):
        barrier = body.pop()
    if body:
        last = body[-1].line
        cases = all(isinstance(line, n.ValueCase | n.Case) and line.name for line in lines)
        fallback = isinstance(last, n.ValueCase) and last.name is None
        leaves = isinstance(last, n.End) and not last.modifier("guard")
        if leaves or (cases and (fallback or _ends_cases(body))):
            barrier = body[-1]
    _put_above(holder, barrier, new)


def _comes_last(branch: Branch, holder: Branch) -> bool:
    inside = itertools.takewhile(lambda one: one is not holder, branch.lineage())
    return isinstance(branch.line, n.Finally) or any(map(is_afterwards, inside))


def _put_above(holder: Branch, barrier: Branch | None, new: Sequence[Branch]) -> None:
    if barrier is None:
        holder.append(new)
        return
    first = barrier
    while barrier.parent and barrier.parent is not holder and _first_rule(barrier.parent) is first:
        barrier = barrier.parent
    assert barrier.parent is not None
    barrier.parent.insert(barrier.parent.children.index(barrier), new)


def _first_rule(group: Branch) -> Branch | None:
    return next((one for one in group.shown() if not isinstance(one.line, NOTES)), None)


def _ends_cases(body: Sequence[Branch]) -> bool:
    return len(body) > 1 and is_otherwise(body[-1].line) and isinstance(body[-2].line, n.Case)


def _put_beside(branch: Branch, position: str, new: Sequence[Branch]) -> None:
    lines = rules_of(one.line for one in new)
    are_cases = all(isinstance(line, n.Case) for line in lines)
    steals = can_decline(branch.principal().line) and not any(map(is_otherwise, lines[:1]))
    if lines and (steals or not are_cases):
        branch = _edge_of_cases(branch, 1 if position == "after" else -1)
    assert branch.parent is not None
    siblings = branch.parent.children
    index = siblings.index(branch)
    if position == "after":
        index += 1
        while index < len(siblings) and _hangs_after(siblings[index], branch):
            index += 1
    for one in new:
        one.anchor = (position, branch)
    branch.parent.insert(index, new)


def _hangs_after(branch: Branch, other: Branch) -> bool:
    while branch.anchor:
        if branch.anchor == ("after", other):
            return True
        branch = branch.anchor[1]
    return False


def _edge_of_cases(branch: Branch, step: int) -> Branch:
    """The first or last of the cases round a branch, which other lines must not split."""
    assert branch.parent is not None
    siblings = [one for one in branch.parent.children if rules_of(one.lines())]
    index = siblings.index(branch) if branch in siblings else -2
    while 0 <= index + step < len(siblings) and index >= 0:
        upper, lower = (rules_of(siblings[at].lines()) for at in sorted((index, index + step)))
        above, below = upper[-1], lower[0]
        chained = isinstance(above, n.Case) or is_otherwise(below)
        if not (isinstance(below, n.Case) and chained and takes_otherwise(above)):
            break
        if is_otherwise(above):
            break
        index += step
        branch = siblings[index]
    return branch


def place_declarations(root: Branch, new: Sequence[Branch]) -> None:
    """Gives a variant's own declarations their places in the book."""
    chapters: list[list[Branch]] = [[]]
    for branch in new:
        if isinstance(branch.line, n.Section):
            chapters.append([])
        chapters[-1].append(branch)
    loose, *titled = chapters
    root.insert(_start_of_checks(root), [one for one in loose if not _is_check(one)])
    root.append(one for one in loose if _is_check(one))
    for title, *rest in titled:
        same = (one for one in root.children if one.shown()[:1] and _same_title(one, title))
        if section := next(same, None):
            section.principal().append(title.children)
            _join_section(root, section, rest)
        elif rest and all(map(_is_check, rest)):
            root.append([title, *rest])
        else:
            root.insert(_start_of_checks(root), [title, *rest])


def _same_title(one: Branch, other: Branch) -> bool:
    match one.principal().line, other.line:
        case n.Section(title=first), n.Section(title=second):
            return first.casefold() == second.casefold()
        case _:
            return False


def _is_check(branch: Branch) -> bool:
    return isinstance(branch.line, _CHECKS)


def _join_section(root: Branch, section: Branch, new: Sequence[Branch]) -> None:
    start = next(root.children.index(one) for one in section.lineage() if one.parent is root) + 1
    titles = (
        at
        for at, one in enumerate(root.children[start:], start)
        if isinstance(one.line, n.Section) and not one.removed_by
    )
    end = next(titles, len(root.children))
    while end > start and _is_check(root.children[end - 1]) and not all(map(_is_check, new)):
        end -= 1
    root.insert(end, new)


def _start_of_checks(root: Branch) -> int:
    """Where the closing part begins that holds only checks, examples and advice."""
    start = len(root.children)
    for at in reversed(range(len(root.children))):
        line = root.children[at].line
        if isinstance(line, (*_CHECKS, n.Section)):
            start = at
        elif not isinstance(line, NOTES):
            break
    return start
