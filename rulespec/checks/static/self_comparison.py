"""Finds a comparison of something with itself, which comes out the same every time.

Usually an inner variable hides an outer one of its name. In
`define player.place = 1 + count(each player where player.points > player.points)`, both sides are
the inner `player`. Give that one another name: `each other in everyone`.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.reasoner import compares_itself
from rulespec.checks.reasoning.study import Study, contents_of, is_own, is_player
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, walk
from rulespec_compiler.model import statements as s


@check("self-comparison", Severity.WARNING, every_count=True)
def self_comparison(study: Study) -> Iterator[Problem]:
    for named, nodes in study.contents.items():
        for test in nodes:
            if not (isinstance(test, e.Compare) and compares_itself(test) and is_own(test.span)):
                continue
            message = f"This compares `{test.left.span.text}` with itself."
            fix = "Change one side, or remove the comparison."
            related: tuple[Related, ...] = ()
            scope = next(_scopes(contents_of(named), test, _inputs(named)), [])
            used = [x for x in reversed(scope) if x in study.mentions(test)]
            pairs = ((x, y) for x in used for y in scope[: scope.index(x)] if x.name == y.name)
            if pair := next(pairs, None):
                inner, outer = pair
                message += f" The inner `{inner.name}` hides the outer one, so both sides mean it."
                fix = f"Give the inner one another name{_example(inner, study)}, and use that on "
                fix += "one side."
                related = (Related(outer.span, f"this `{outer.name}` is hidden"),)
            yield Problem(test.span, message, fix, related=related)


def _inputs(named: object) -> list[e.Variable]:
    match named:
        case rules.Define():
            return list(rules.inputs(named))
        case rules.Routine():
            return list(named.parameters)
        case rules.Ranking():
            return [named.variable]
    return []


def _scopes(node: object, test: e.Compare, scope: list[e.Variable]) -> Iterator[list[e.Variable]]:
    """The variables that are known where the test stands, outermost first."""
    if node is test:
        yield scope
    children = list(walk.children(node))
    scope = [*scope, *(x.variable for x in children if isinstance(x, e.Binding))]
    for child in children:
        yield from _scopes(child, test, scope)
        scope = [*scope, child.variable] if isinstance(child, s.Let | s.Choose) else scope


def _example(variable: e.Variable, study: Study) -> str:
    binding = study.bindings.get(variable)
    if binding is None:
        return ""
    source = binding.source.span.text
    if binding.implied and variable.kind:
        source = "everyone" if is_player(variable.type, study) else variable.kind.name
    return f", as in `other in {source}`"
