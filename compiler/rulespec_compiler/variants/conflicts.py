"""Whether a change may be made: a branch and an edit go in, a yes, a no or an error comes out.

No variant silently undoes the work of one that it was not written against.
"""

from __future__ import annotations

from rulespec_compiler.diagnostics import Diagnostic, Related, RulesError
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.variants.tree import NOTES, Branch, Edit, rules_of

_NO_RULE = (n.Example, n.Claim, n.Accept, n.Section, *NOTES)


def admit(branch: Branch, edit: Edit, target: str) -> bool:
    """Records the edit on the branch. False means that there is nothing left for it to do."""
    removing = isinstance(edit.line, n.Remove)
    no_rule = any(isinstance(one.line, _NO_RULE) for one in branch.lineage())
    if removal := branch.removal():
        known = edit.layer.knows(removal.layer)
        if removing and (known or isinstance(removal.line, n.Remove)):
            return False
        if known:
            raise _gone(edit, removal, target)
        if no_rule:
            return False
        raise conflict(edit, removal, target)
    if not (removing and no_rule):
        rivals = [other for other in _discarded(branch, edit) if not edit.layer.knows(other.layer)]
        if any(other in branch.edits and same(edit, other) for other in rivals):
            # A third variant must be known to both of these to override them.
            branch.edits.append(edit)
            return False
        for other in rivals:
            if not (removing and isinstance(other.line, n.Remove)):
                raise conflict(edit, other, target)
    branch.edits.append(edit)
    return True


def _discarded(branch: Branch, edit: Edit) -> list[Edit]:
    """The earlier edits whose effect this one would throw away."""
    match edit.reach:
        case "whole":
            return [other for one in (branch, *branch.descendants()) for other in one.edits]
        case "head":
            return [
                other
                for other in branch.edits
                if other.reach != "keeps" or isinstance(other.line, n.Set)
            ]
        case "keeps":
            return []


def same(edit: Edit, other: Edit) -> bool:
    """Whether two edits of one thing do the very same, however they spell its name."""
    match edit.line, other.line:
        case n.Set() as one, n.Set() as two:
            return (one.value, one.modifiers) == (two.value, two.modifiers)
        case n.Replace() as first, n.Replace() as second:
            return rules_of(first.body) == rules_of(second.body)
        case _:
            return isinstance(edit.line, n.Remove) and isinstance(other.line, n.Remove)


def conflict(edit: Edit, other: Edit, target: str) -> RulesError:
    mine, theirs = edit.layer.title, other.layer.title
    return RulesError(
        Diagnostic(
            "variant-conflict",
            edit.line.span,
            f'"{theirs}" and "{mine}" both change `{target}`, and one would undo the other.',
            "Play with only one of them, or write one as a variant of the other. "
            "Changes that build on `original` can be stacked.",
            f'"{mine}" changes it here',
            related=(Related(other.line.span, f'"{theirs}" changes it here'),),
        )
    )


def _gone(edit: Edit, removal: Edit, target: str) -> RulesError:
    return RulesError(
        Diagnostic(
            "removed-target",
            edit.line.span,
            f"`{target}` is no longer in the game, so it cannot be changed.",
            "Delete this change, or the earlier one that takes it away.",
            related=(Related(removal.line.span, "it is taken away here"),),
        )
    )
