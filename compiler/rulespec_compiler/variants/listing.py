"""An assembled game goes in, and everything that a variant of it can change comes out."""

from __future__ import annotations

import attrs

from rulespec_compiler.diagnostics import Span
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.variants.contents import kind_of, member_name, row_names
from rulespec_compiler.variants.finding import Finder, in_example
from rulespec_compiler.variants.naming import levels, sort_of, title_of
from rulespec_compiler.variants.result import Assembled
from rulespec_compiler.variants.tree import Branch


@attrs.frozen
class Target:
    """`path` is what a variant writes, with its quotation marks if it needs them.

    `line` is the line with its body; for a `member` or a `row`, the kind that has it. `named` is
    false for a line that can only be quoted, and `depth` is 0 for a declaration.
    """

    path: str
    sort: str
    line: n.Line
    span: Span
    depth: int = 0
    named: bool = True


def targets(assembled: Assembled) -> list[Target]:
    """In the order of the rules."""
    finder = Finder(assembled.tree, None)
    found = []
    for branch in finder.trails:
        line = branch.line
        if branch.removal() or in_example(branch) or not branch.shown():
            continue
        if not branch.echo and not _is_made_up(line):
            now = branch.principal()
            line = now.line if now.group else now.lines()[0]
            depth = sum(not one.group for one in branch.holder().lineage()) - 1
            named = bool(levels(branch.line) or title_of(branch.line))
            path = finder.path_of(branch)
            found.append(Target(path, sort_of(line), line, line.span, depth, named))
        if isinstance(branch.line, n.Kind) and not branch.group:
            found += _contents(branch)
    return found


def _is_made_up(line: n.Line) -> bool:
    """Lines that nobody wrote: the step round a wrap, and an entry that a variant set."""
    match line:
        case n.Step(name=None) | n.Row(overrides=True):
            return True
        case _:
            return False


def _contents(branch: Branch) -> list[Target]:
    kind, (line,) = kind_of(branch), branch.lines()
    removed = {one.row.text for one in line.body if isinstance(one, n.RowRemoval)}
    members = [(member_name(one), "member", one.span) for one in kind.members]
    members += [(name, "row", span) for name, span in (row_names(branch) or {}).items()]
    return [
        Target(f"{kind.name.text}.{name}", sort, line, span, depth=1)
        for name, sort, span in members
        if name and name not in removed
    ]
