"""Refuses rules that treat a card's name as one particular copy of it.

A name can reach a rule through parameters, choices, tracks and definitions, so those are followed.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec_compiler.diagnostics import Related
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.world import PlaceFamily
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics.context import Context

Holder = e.Variable | rules.Track | rules.Define


def check(context: Context) -> None:
    game = context.rules
    if not game.world.has_copies(game.world.cards):
        return
    defines = [one for one in game.declarations if isinstance(one, rules.Define)]
    roots = [
        *((routine.guard, routine.body) for routine in context.bodies),
        *((define.value, define.parts) for define in defines),
        *(one.criteria for one in game.declarations if isinstance(one, rules.Ranking)),
        *(timed.condition for timed in (*game.endings, *game.claims)),  # type: ignore[attr-defined]
        *game.effects.values(),
    ]
    nodes = list(walk.walk(tuple(roots)))
    flows = [flow for node in nodes for flow in _flows(node)]
    flows += [(one, x) for one in defines for x in (one.value, *(p.value for p in one.parts)) if x]
    names = _Names(context, flows)
    examples = walk.walk(tuple(example.lines for example in game.examples))
    nodes += examples
    _refuse_loose_itself(nodes, context)
    for node in nodes:
        for card, fix in _needs_one_copy(node):
            if name := names.behind(card):
                _refuse(card, name, fix, context)


def _refuse_loose_itself(nodes: list[object], context: Context) -> None:
    """Passed on by a name or a list, the card would be like its copies again."""
    tests = (node for node in nodes if isinstance(node, e.Compare | e.IsIn))
    compared = {side for test in tests for side in e.exact_sides(test)}
    for node in nodes:
        if isinstance(node, e.Builtin) and node.name == "itself" and node not in compared:
            message = "`itself` tells copies apart only beside `is`, or before `is in`."
            context.report("misplaced", node.span, message, "Write it in the test instead.")


def _flows(node: object) -> Iterator[tuple[Holder, e.Expr]]:
    """What the node puts into each name that holds a value."""
    match node:
        case s.Call():
            yield from zip(node.routine.parameters, node.arguments, strict=True)
        case s.Announce():
            yield from zip(node.event.parameters, node.arguments, strict=True)
        case e.Read(what=rules.Define() as define):
            given = (node.subject, *node.arguments) if node.subject else node.arguments
            yield from zip(rules.inputs(define), given, strict=True)
        case s.Let():
            yield node.variable, node.value
        case s.Change(target=e.Read(what=rules.Track() as track)):
            yield track, node.value
        case s.Choose(binding=e.Binding(source=e.Members() as kind), how_many="one"):
            yield node.variable, e.Constant(None, type=kind.type, span=node.span)  # By name.
        case e.Binding():
            yield node.variable, node.source


class _Names:
    def __init__(self, context: Context, flows: list[tuple[Holder, e.Expr]]) -> None:
        self.world = context.world
        self.held: dict[object, e.Expr] = {}
        known = -1
        while known < (known := len(self.held)):
            for holder, value in flows:
                if holder not in self.held and (name := self.behind(value)):
                    self.held[holder] = name

    def behind(self, node: e.Expr) -> e.Expr | None:
        """Where a card with copies is named, if that can be this value."""
        if not self.world.has_copies(to.ids_of(node.type)):
            return None
        match node:
            case e.Constant(value=int() as card) if not self.world.is_copied(card):
                return None
            case e.Constant() | e.Read() if rules.is_named(node):
                return node
            case e.Local():
                return self.held.get(node.variable)
            case e.Read():
                return self.held.get(node.what)
            case e.ListOf():
                return next(filter(None, map(self.behind, node.items)), None)
            case e.Convert(how="fit" | "list"):
                return self.behind(node.operand)
        return None


def _needs_one_copy(node: object) -> Iterator[tuple[e.Expr, str]]:
    choose = "Choose one from a place first, or go through them with `for each`."
    match node:
        case e.Read(what=rules.Track() | PlaceFamily(), subject=subject) if subject:
            yield subject, choose
        case e.Builtin(name="holder"):
            yield node.arguments[0], "Ask whether it `is in` a place instead."
        case e.Builtin(name="itself"):
            yield node.arguments[0], choose
        case e.Convert(how="cell"):
            yield node.operand, choose
        case e.Combination():
            yield from ((part, choose) for part in node.parts)
        case s.Swap():
            yield from ((node.one, choose), (node.other, choose))
        case s.Reveal():
            yield node.what, choose
        case s.Move(source=None) if not rules.is_named(node.what):
            yield node.what, "Say where it comes from, with `from`." if node.destination else choose


def _refuse(card: e.Expr, name: e.Expr, fix: str, context: Context) -> None:
    things = context.world.things
    message = f"`{card.span.text}` can name a card with several copies, and nothing tells which."
    if isinstance(name, e.Constant) and isinstance(name.value, int):
        named = things[name.value]
        count = sum(thing.face == named.id for thing in things)
        message = f"There are {count} copies of `{named.name}`, and nothing here tells which."
    related = [Related(name.span, "it is named here")] * (name.span != card.span)
    context.report("ambiguous-copy", card.span, message, fix, *related)
