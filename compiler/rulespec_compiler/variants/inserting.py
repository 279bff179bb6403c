"""`add before`, `add after`, `add to` and new declarations: lines go in, and are given a place.

Lines land where they make sense: a requirement in its action's head, a case before `otherwise`,
a new rule before the examples. Insertions at one place keep the order in which they were made.
"""

from __future__ import annotations

from collections.abc import Sequence

from rulespec_compiler.diagnostics import error
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.variants.conflicts import admit
from rulespec_compiler.variants.fitting import check_fit, fits, is_head
from rulespec_compiler.variants.originals import does_original, reads_original
from rulespec_compiler.variants.replacing import open_up
from rulespec_compiler.variants.tree import (
    NOTES,
    Branch,
    Edit,
    Layer,
    grow,
    is_otherwise,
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
    elif position == "to" or not all(fits(holder.line, line) for line in lines):
        # `add after prep:` with instructions can only mean the end of that phase.
        inside = not principal.group and (
            position == "to" or all(fits(principal.line, line) for line in lines)
        )
        check_fit((principal if inside else holder).line, lines, target)
        open_up(principal, lines, principal.layer)
        if position == "before":
            _put_first(principal, new)
        else:
            _put_last(principal, new)
    else:
        _put_beside(branch, position, new)
    return True


def _put_first(holder: Branch, new: Sequence[Branch]) -> None:
    anchor = ("first", holder)
    earlier = [at for at, child in enumerate(holder.children) if child.anchor == anchor]
    for one in new:
        one.anchor = anchor
    holder.insert(earlier[-1] + 1 if earlier else 0, new)


def _put_last(holder: Branch, new: Sequence[Branch]) -> None:
    lines = rules_of(one.line for one in new)
    body = [one for one in holder.body() if not isinstance(one.line, NOTES)]
    barrier: Branch | None = None
    match holder.line:
        case n.Routine(role="action") if _belongs_in_head(lines):
            barrier = next((one for one in body if not is_head(one.line)), None)
        case _ if lines and body:
            last = body[-1].line
            cases = all(isinstance(line, n.ValueCase | n.Case) and line.name for line in lines)
            fallback = isinstance(last, n.ValueCase) and last.name is None
            if isinstance(last, n.Finally) or (cases and (fallback or _ends_cases(body))):
                barrier = body[-1]
    if barrier is None:
        holder.append(new)
        return
    while barrier.parent is not holder and barrier.parent and barrier.parent.shown()[0] is barrier:
        barrier = barrier.parent
    assert barrier.parent is not None
    barrier.parent.insert(barrier.parent.children.index(barrier), new)


def _belongs_in_head(lines: Sequence[n.Line]) -> bool:
    return all(map(is_head, lines)) and any(
        isinstance(line, n.Require | n.Transfer) for line in lines
    )


def _ends_cases(body: Sequence[Branch]) -> bool:
    return len(body) > 1 and is_otherwise(body[-1].line) and isinstance(body[-2].line, n.Case)


def _put_beside(branch: Branch, position: str, new: Sequence[Branch]) -> None:
    lines = rules_of(one.line for one in new)
    if lines and not all(isinstance(line, n.Case) for line in lines):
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
