"""Lines added after a phase, rule, action or pass: the tree goes in, the game's lines come out.

They are plain last lines, unless their block can be cut short or has a `finally`. Then they are a
`finally` of their own. A later variant may add an `end`, so this is settled when all are applied.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from rulespec_compiler.diagnostics import Diagnostic, Related
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.walk import walk
from rulespec_compiler.variants.heads import callee_of
from rulespec_compiler.variants.naming import pass_name
from rulespec_compiler.variants.tree import Branch, rules_of


def is_afterwards(branch: Branch) -> bool:
    return branch.anchor is not None and branch.anchor[0] == "last"


def _names(line: n.Line) -> set[str]:
    """Those by which `end` knows the line."""
    own = line.name if isinstance(line, n.Routine | n.Step | n.Case) else None
    given = named.value if (named := line.modifier("named")) else None
    names = {one.text for one in (own, given) if isinstance(one, n.Name)}
    return names | set(filter(None, [pass_name(line)]))


def ends_within(line: n.Line) -> Iterator[n.End]:
    """The `end` lines written under a line that leave more than that line."""
    for inner in line.body:
        found = [inner] if isinstance(inner, n.End) else ends_within(inner)
        yield from (end for end in found if end.name.text not in _names(line))


class _Exits:
    """The blocks that lines may end, through the rules that they call and announce."""

    def __init__(self, declarations: Iterable[n.Line]) -> None:
        routines = [line for line in declarations if isinstance(line, n.Routine)]
        self.called: dict[str, set[str]] = {line.name.text: set() for line in routines}
        self.announced: dict[str, set[str]] = {}
        self.by_a_card: set[str] = set()
        growing = True
        while growing:
            growing = False
            for line in routines:
                found = self.of([line])
                growing |= not found <= self.called[line.name.text]
                self.called[line.name.text] |= found
                if (event := line.modifier("on_event")) and isinstance(event.value, n.Name):
                    self.announced.setdefault(event.value.text, set()).update(found)
                elif line.role == "rule":
                    self.by_a_card |= found

    def of(self, lines: Iterable[n.Line]) -> set[str]:
        return {name for line in lines for name in self._of_line(line) - _names(line)}

    def _of_line(self, line: n.Line) -> set[str]:
        if isinstance(line, n.End):
            return {line.name.text}
        if not isinstance(line, n.Invoke):
            return self.of(line.body)
        name = callee_of(line) or ""
        if line.verb == "announce":
            return self.announced.get(name, set())
        return set() if name == "nothing" else self.called.get(name, self.by_a_card)


def settle(root: Branch) -> tuple[tuple[n.Line, ...], list[Diagnostic]]:
    """The game's lines, and a mistake for each addition that would come after the game's end."""
    added = [one for one in root.descendants() if is_afterwards(one) and not one.removal()]
    added = [one for one in added if rules_of(one.lines())]
    declarations = [one.line for one in root.body()]
    exits = _Exits(line for one in (root.body() if added else ()) for line in one.lines())
    late = [one for one in added if _is_cut_short(one, exits)]
    plain = [(one, one.line, one.children) for one in late]
    for one in late:
        _make_final(one)
    lines = tuple(line for branch in root.children for line in branch.lines())
    for one, line, children in plain:
        one.line, one.children, one.group = line, children, True
    return lines, [found for one in added for found in _after_the_game(one, declarations)]


def _is_cut_short(added: Branch, exits: _Exits) -> bool:
    own = added.shown()
    body = added.holder().body()
    above = [line for one in body[: body.index(own[0])] for line in one.lines()]
    skips = any(isinstance(line, n.Choose) and line.modifier("if_possible") for line in above)
    return skips or bool(exits.of(above)) or any(isinstance(one.line, n.Finally) for one in body)


def _make_final(added: Branch) -> None:
    assert added.anchor is not None
    span = added.line.span
    ends = (one for line in added.lines() for one in walk(line) if isinstance(one, n.End))
    own = _names(added.anchor[1].line)
    # The block is over by now, so its `end` can only leave the added lines.
    if name := next((end.name for end in ends if end.name.text in own), None):
        step = Branch(n.Step(name, span=span), added.layer, added, added.children)
        added.children = [step]
    added.line = n.Finally(modifiers=(n.Modifier("added", span=span),), span=span)
    added.group = False


def _after_the_game(added: Branch, declarations: Sequence[n.Line]) -> Iterator[Diagnostic]:
    assert added.anchor is not None
    target = added.anchor[1].line
    ending = next((line for line in declarations if isinstance(line, n.Ending)), None)
    if ending and isinstance(target, n.Routine) and target.role == "play":
        yield Diagnostic(
            "misplaced-change",
            added.line.span,
            f"The ending `{ending.name.text}` stops the game at once, before these lines run.",
            "Count final points in the definition that `winner` uses. For lines that run only if "
            "play runs out with no ending, write `add to play:`.",
            related=(Related(ending.span, "this ending"),),
        )
