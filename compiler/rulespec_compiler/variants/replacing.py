"""`replace` and `remove`: a branch and new lines go in, and the branch is changed in place.

The branch keeps its name whatever is put there. What `do original` stands for is moved, not
copied, so the names inside it can still be targeted and wraps stack.
"""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from rulespec_compiler.diagnostics import error
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.tables import name_of
from rulespec_compiler.variants.conflicts import admit
from rulespec_compiler.variants.fitting import BLOCKS, check_fit, fits, is_head
from rulespec_compiler.variants.growth import MOST_GROWTH, overgrown, size_of
from rulespec_compiler.variants.naming import levels, name_of_line, names_a_pass
from rulespec_compiler.variants.originals import (
    ROUNDING,
    does_original,
    fill_line,
    guarded,
    is_do_original,
    reads_original,
    set_aside,
    value_of,
    wrap_definition,
)
from rulespec_compiler.variants.tree import (
    NOTES,
    Branch,
    Edit,
    Layer,
    can_decline,
    grow,
    is_named_case,
    is_otherwise,
    keep_cases_apart,
    rules_of,
)

_CONTAINERS = (n.Routine, n.Example, n.Winner, n.Ranking, n.Define, n.Power, n.Table, n.Section)
_GUARDABLE = (n.Case, n.ValueCase, n.Term, n.Criterion, n.Raise, n.Waive, n.Ending, n.Claim)


def remove(branch: Branch, edit: Edit) -> None:
    last, following = _last_and_next(branch)
    if following and isinstance(last, n.Case) and is_otherwise(following.line):
        following.lost_case = True
    if following and last and is_named_case(following.line):
        # A run of cases that this line parted from the one above stays a run of its own.
        following.stands_apart |= not is_named_case(last) or branch.principal().stands_apart
    for found in (branch, _otherwise_of(branch)):
        if found:
            found.removed_by = edit


def _otherwise_of(branch: Branch) -> Branch | None:
    """The `otherwise` that belongs to a `may`, and so goes wherever the `may` goes."""
    last, following = _last_and_next(branch)
    return following if can_decline(last) and following and is_otherwise(following.line) else None


def _last_and_next(branch: Branch) -> tuple[n.Line | None, Branch | None]:
    """The last line in a branch's place, and the one after it, not counting notes."""
    body = [one for one in branch.holder().body() if not isinstance(one.line, NOTES)]
    shown = [one for one in branch.shown() if one in body]
    if not shown:
        return None, None
    return shown[-1].line, next(iter(body[body.index(shown[-1]) + 1 :]), None)


def replace(branch: Branch, change: n.Replace, layer: Layer, target: str) -> bool:
    """False if the change has nothing left to do."""
    old = branch.principal()
    patch = change.body
    restated = next((line for line in patch if _restates(line, old.line)), None)
    wraps = does_original(patch) or reads_original(*patch)
    new_head = _keeps_body(restated) and not reads_original(*patch)
    edit = Edit(layer, change, "head" if new_head else "keeps" if wraps else "whole")
    inside = not old.group and _goes_inside(old.line, patch)
    if names_a_pass(change, old):
        inside = not any(type(line) is type(old.line) for line in patch)
    fresh = [line for line in patch if not is_do_original(line)]
    holder = (old if inside else branch.holder()).line
    check_fit(holder, fresh, target)
    body = [line for child in old.children for line in child.lines()]
    _check_wraps(holder, patch, body if inside or _keeps_body(restated) else branch.lines(), target)
    if not inside and is_named_case(old.line) and not branch.removal():
        _check_run(branch, patch, target)
    if not admit(branch, edit, target):
        return False
    if inside:
        _replace_body(old, patch, edit)
    else:
        was_case = isinstance(old.line, n.Case)
        _replace_line(branch, patch, restated, edit)
        if not was_case:
            keep_cases_apart([branch])
    return True


def _check_run(branch: Branch, patch: Sequence[n.Line], target: str) -> None:
    """An instruction between two cases would let both of them run."""
    body = [one for one in branch.holder().body() if not isinstance(one.line, NOTES)]
    at, rules = body.index(branch.principal()), rules_of(patch)
    goes_on = at > 0 and is_named_case(body[at - 1].line)
    is_followed = any(isinstance(one.line, n.Case) for one in body[at + 1 : at + 2])
    is_case = [isinstance(line, n.Case | n.Broken) or is_do_original(line) for line in rules]
    for index, line in enumerate(rules):
        above, below = goes_on or any(is_case[:index]), is_followed or any(is_case[index:])
        if not is_case[index] and above and below and (goes_on or is_followed):
            message = f"`{target}` is one of several cases, and this line would part them."
            fix = "Indent it under a `case`, or add it after the last case."
            raise error("misplaced-change", line.span, message, fix)


def _keeps_body(restated: n.Line | None) -> bool:
    """Under the old heading, written again, `do original` is the old body."""
    return restated is not None and does_original(restated.body)


def _check_wraps(
    holder: n.Line, patch: Sequence[n.Line], old: Sequence[n.Line], target: str
) -> None:
    """Refuses a `do original` that cannot be, before anything has been changed."""
    for line in patch:
        _check_wraps(line, line.body, old, target)
        if not is_do_original(line):
            continue
        can_guard = _guard_of(line) and rules_of(old) and all(map(_takes_guard, rules_of(old)))
        if not all(fits(holder, one) for one in old) or (
            line.modifiers and not (can_guard or isinstance(holder, BLOCKS))
        ):
            fix = (
                "Use `original` in a new value, or write the new lines out. Of the lines that "
                "are not instructions, only a case, term, criterion, ending or check takes "
                "`do original, if ...`."
            )
            message = f"`{target}` cannot be wrapped in this way."
            raise error("misplaced-change", line.span, message, fix)


def _takes_guard(line: n.Line) -> bool:
    return is_head(line) or isinstance(line, _GUARDABLE)


def _restates(line: n.Line, old: n.Line) -> bool:
    """Whether a new line is the old one written again: the same sort, with the same name."""
    if type(line) is not type(old):
        return False
    if isinstance(line, n.Example | n.Claim | n.Section):
        return True
    names = [{name for level in levels(one)[-1:] for name in level.names} for one in (line, old)]
    return bool(names[0] & names[1])


def _goes_inside(old: n.Line, patch: Sequence[n.Line]) -> bool:
    """Whether the new lines are a block's contents, so that its heading stays."""
    rules = rules_of(patch)
    if not rules:
        return not isinstance(old, NOTES)
    if isinstance(old, _CONTAINERS):
        return not any(isinstance(line, n.Declaration) for line in rules)
    if isinstance(old, n.Kind | n.Game):
        return False
    if isinstance(old, n.Step):
        # Lines that join the old ones come under the step's `if`, and repeat with it.
        joins = len(rules) > 1 and bool(old.modifiers)
        is_contents = joins or not does_original(patch)
        return is_contents and not any(_restates(line, old) for line in rules)
    if isinstance(old, n.Case) and len(rules) == 1 and _guard_of(rules[0]):
        return False
    return isinstance(old, n.Case | n.Finally | n.WhenEmpty) and not any(
        type(line) is type(old) for line in rules
    )


def _guard_of(line: n.Line) -> n.Modifier | None:
    """The guard of a `do original, if C` that has no other modifier."""
    return line.modifier("guard") if is_do_original(line) and len(line.modifiers) == 1 else None


def open_up(branch: Branch, lines: Sequence[n.Line], layer: Layer) -> None:
    """Makes `define x = E` a block, so that cases or terms can join its one value."""
    line = branch.line
    if not (isinstance(line, n.Define) and line.value and rules_of(lines)):
        return
    span = line.value.span
    part: n.Line = n.ValueCase(None, line.value, span=span)
    if any(isinstance(one, n.Term) for one in lines):
        part = n.Term("plus", n.Name("usual", span=span), line.value, span=span)
    rounding = tuple(found for found in line.modifiers if found.kind.startswith("rounded"))
    others = tuple(found for found in line.modifiers if found not in rounding)
    branch.line = attrs.evolve(line, value=None, modifiers=others)
    branch.insert(0, grow([attrs.evolve(part, modifiers=rounding)], layer))


def _replace_body(branch: Branch, patch: Sequence[n.Line], edit: Edit) -> None:
    value = None
    if isinstance(branch.line, n.Define) and reads_original(*patch):
        branch, value = _vacated(branch, branch.line)
    open_up(branch, patch, branch.layer)
    wraps = does_original(patch) or value is not None
    # A phrase belongs to the heading, which stays. A wrap leaves all the notes where they are.
    stays = NOTES if wraps and not isinstance(branch.line, n.Section) else n.Written
    only_notes = not rules_of(patch)
    old = [
        child
        for child in branch.children
        if not isinstance(child.line, stays) and (isinstance(child.line, NOTES) or not only_notes)
    ]
    if any(isinstance(line, n.Written) for line in patch):
        old += [child for child in branch.children if isinstance(child.line, n.Written)]
    new = grow([fill_line(line, branch.line, value) for line in patch], edit.layer)
    branch.insert(branch.children.index(old[0]) if old else len(branch.children), new)
    _splice(new, old, edit)


def _vacated(branch: Branch, line: n.Define) -> tuple[Branch, n.Expr]:
    """The heading, ready for new cases or terms, and what `original` stands for in them."""
    others = tuple(one for one in line.modifiers if one.kind not in ROUNDING)
    value = line.value
    if value is None or others != line.modifiers:  # Each case or term rounds for itself.
        branch, value = wrap_definition(branch)
    branch.line = attrs.evolve(line, value=None, modifiers=others)
    return branch, value


def _replace_line(
    branch: Branch, patch: Sequence[n.Line], restated: n.Line | None, edit: Edit
) -> None:
    principal, otherwise = branch.principal(), _otherwise_of(branch)
    before = principal.line
    if otherwise:
        otherwise = _outermost(otherwise)
    old = branch.demote()
    principal = old if principal is branch else principal
    value = value_of(before)
    aside = isinstance(before, n.Define) and value is None and reads_original(*patch)
    if aside:
        value = set_aside(principal)
    lines = [fill_line(line, before, value) for line in patch]
    only = len(rules_of(patch)) == 1 and not does_original(patch)
    new = grow(lines, edit.layer)
    heirs = [
        one
        for one in new
        if (restated and one.line.span is restated.span)
        or (only and type(one.line) is type(before) and not name_of_line(one.line))
    ]
    for one in new:
        if one in heirs:
            one.echo = branch
        if (one in heirs or only) and not isinstance(one.line, NOTES):
            _inherit(one, principal, keeps_notes=edit.reach != "whole")
    branch.insert(0, new)
    if aside:
        return
    if restated and _keeps_body(restated):
        open_up(principal, restated.body, principal.layer)
        _splice(new, list(principal.children), edit)
        old.removed_by = edit
        return
    may = any(map(can_decline, rules_of(patch)[-1:]))
    _splice(new, [old, otherwise] if otherwise and not may else [old], edit)


def _outermost(branch: Branch) -> Branch:
    while branch.echo:
        branch = branch.echo
    return branch


def _inherit(new: Branch, old: Branch, keeps_notes: bool) -> None:
    """A replacement keeps the `, as name` that other rules may use, and a wrap keeps the notes."""
    named = old.line.modifier("named")
    own = levels(new.line) and isinstance(new.line, n.Step | n.Case | n.Require | n.Let)
    if named and not own and not new.line.modifier("named"):
        new.line = attrs.evolve(new.line, modifiers=(*new.line.modifiers, named))
    if keeps_notes and not isinstance(old.line, BLOCKS) and not new.children:
        _move([child for child in old.children if isinstance(child.line, NOTES)], new)


def _move(branches: Sequence[Branch], into: Branch, index: int | None = None) -> None:
    for branch in branches:
        assert branch.parent is not None
        branch.parent.children.remove(branch)
    into.insert(len(into.children) if index is None else index, branches)


def _splice(new: Sequence[Branch], old: Sequence[Branch], edit: Edit) -> None:
    """Puts the old lines where the new ones say `do original`, or else removes them."""
    slots = [one for top in new for one in (top, *top.descendants()) if is_do_original(one.line)]
    lines = [line for branch in old for line in branch.lines()]
    if len(slots) > 1 and size_of(lines, edit.line.span) * (len(slots) - 1) > MOST_GROWTH:
        raise overgrown(edit.line.span)
    if not slots:
        for branch in old:
            branch.removed_by = branch.removed_by or edit
    for slot in slots:
        call, holder = slot.line, slot.holder()
        # The slot itself becomes the unnamed step, or a group when no step is needed.
        slot.line = n.Step(None, modifiers=call.modifiers, span=call.span)
        if slot is slots[0]:
            _move(old, slot, 0)
        else:
            slot.insert(0, grow(lines, edit.layer))
        slot.group = not call.modifiers or _merge_guard(slot, holder, call, edit.layer)


def _merge_guard(slot: Branch, holder: Branch, call: n.Line, layer: Layer) -> bool:
    """Puts `, if C` on the old lines themselves, where a step round them would break them."""
    guard = _guard_of(call)
    if guard is None or guard.value is None:
        return False
    rules = [one for one in slot.body() if not isinstance(one.line, NOTES)]
    whole_body = slot.parent is holder
    if whole_body and isinstance(holder.line, n.Routine) and holder.line.role in ("action", "menu"):
        name = n.Name(f"allowed_in_{name_of(layer.title)}".rstrip("_"), span=call.span)
        slot.insert(0, grow([n.Require(name, guard.value, span=call.span)], layer))
        return True
    if not all(_takes_guard(one.line) for one in rules):
        return False
    for one in rules:
        one.line = guarded(one.line, guard)
    return True
