"""Tells which very place or track an expression names, through `let`s, definitions and calls.

Equal references name the same thing. Unequal ones still may, as `your.hand` and `player.hand` do.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping

import attrs

from rulespec.checks.reasoning.study import Study, contents_of, ids_in
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, rules, types, walk
from rulespec_compiler.model import statements as s

Reference = Hashable
"""`YOU`, a variable, a thing's id, or a tuple of what is read and the references it is read of."""
Names = Mapping[Hashable, Reference]
"""What `YOU` and the parameters stand for, in a rule that was called."""
Look = tuple[Reference, frozenset[int] | None]
"""A place, with the cards or sorts that matter there unless all do."""

YOU = object()
_SOMEONE = object()
_MOST_PARTS = 8


def bare(node: e.Expr) -> e.Expr:
    """Without the conversions that leave a value what it was."""
    while isinstance(node, e.Convert) and node.how in ("fit", "list", "amount", "pieces"):
        node = node.operand
    return node


def variable_of(node: e.Expr | None) -> e.Variable | None:
    inner = node and bare(node)
    return inner.variable if isinstance(inner, e.Local) else None


def own_parts(line: s.Line) -> Iterator[object]:
    """All that is in a line, without the lines under it."""
    return walk.walk(tuple(x for x in walk.children(line) if not isinstance(x, s.Line)))


def lines_under(line: s.Line) -> list[s.Line]:
    return [one for one in walk.children(line) if isinstance(one, s.Line)]


def _renamed(reference: Reference, names: Names) -> Reference:
    if isinstance(reference, tuple):
        return tuple(_renamed(part, names) for part in reference)
    return names.get(reference, reference)


def _parts(reference: Reference) -> list[Reference]:
    if isinstance(reference, tuple):
        return [inner for part in reference for inner in _parts(part)]
    return [reference]


def _is_lasting(reference: Reference, inputs: Iterable[e.Variable]) -> bool:
    """Whether a caller could name it too. Long ones are dropped, or their number would explode."""
    parts = _parts(reference)
    inner = (x for x in parts if isinstance(x, e.Variable | e.Node) or x is _SOMEONE)
    return len(parts) <= _MOST_PARTS and set(inputs).issuperset(inner)


@attrs.define
class References:
    study: Study
    _looks: dict[rules.Define, set[Look]] = attrs.Factory(dict)
    _changes: dict[rules.Routine, dict[Reference, s.Line]] = attrs.Factory(dict)
    _lets: dict[e.Variable, Reference] = attrs.Factory(dict)

    def of(self, node: e.Expr | None, names: Names) -> Reference:
        match node:
            case e.Word(word="you"):
                return names.get(YOU, YOU)
            case e.Local(variable=variable):
                return names.get(variable) or _renamed(self._let(variable), names)
            case e.Constant(value=int() as thing):
                return thing
            case e.Convert(how="fit"):
                return self.of(node.operand, names)
            case e.Convert():
                return node.how, self.of(node.operand, names)
            case e.Read():
                return node.what, *(self.of(x, names) for x in (node.subject, *node.arguments))
            case e.Builtin():
                return node.name, *(self.of(x, names) for x in node.arguments)
        return node

    def _let(self, variable: e.Variable) -> Reference:
        if variable not in self._lets:
            value = self.study.lets.get(variable)
            found = self.of(value, {}) if value else variable
            self._lets[variable] = found if len(_parts(found)) <= _MOST_PARTS else variable
        return self._lets[variable]

    def given(self, line: object, routine: rules.Routine, names: Names) -> Names:
        """The names inside a routine that the line runs."""
        player = getattr(line, "player", None)
        inside = {YOU: self.of(player, names) if player else names.get(YOU, YOU)}
        arguments = getattr(getattr(line, "call", line), "arguments", ())
        pairs = zip(routine.parameters, arguments, strict=False)
        return {**inside, **{name: self.of(value, names) for name, value in pairs}}

    @staticmethod
    def under(line: s.Line, names: Names) -> Names:
        """The names for the lines under one."""
        return {**names, YOU: _SOMEONE} if isinstance(line, s.TakeTurns | s.Together) else names

    def home(self, node: e.Expr) -> e.Expr | None:
        """The one place that cards or pieces were picked from, if the rule shows it."""
        match node:
            case _ if isinstance(node.type, types.Place):
                return node
            case e.Convert(operand=inner) | e.EndOf(items=inner) | e.Random(items=inner):
                return self.home(inner)
            case e.Each():
                return self.home(node.binding.source)
            case e.Arithmetic(operator="-"):
                return self.home(node.left)
            case e.Local(variable=variable):
                binding = self.study.bindings.get(variable)
                origin = binding.source if binding else self.study.lets.get(variable)
                return origin and self.home(origin)
        return None

    def head(
        self, block: s.Block, names: Names, callers: heads.Callers = ()
    ) -> Iterator[tuple[s.Statement, Names]]:
        """The lines of a head, with those of the rules that it goes on into."""
        for line in block:
            yield line, names
            if isinstance(line, s.Do) and line.call:
                rule = line.call.routine
                inner = heads.split(rule.body, self.study.world, (*callers, rule))[0]
                yield from self.head(inner, self.given(line, rule, names), (*callers, rule))

    # ---- Reading

    def looks(self, node: object, names: Names) -> Iterator[Look]:
        """The places whose contents a value depends on, also through definitions."""
        match node:
            case e.Each(binding=e.Binding(source=e.Convert(operand=place)) as binding) if (
                isinstance(place.type, types.Place)
            ):
                yield self.of(place, names), picked(binding)
                yield from self.looks(binding.where, names)
                return
            case e.IsIn(item=e.Constant()) if isinstance(node.collection.type, types.Place):
                yield self.of(node.collection, names), ids_in(node.item.type)
                return
            case (
                e.Convert(how="contents" | "number" | "only", operand=place)
                | e.Total(items=place)
                | e.Fullness(subject=place)
                | e.IsIn(collection=place)
            ) if isinstance(place.type, types.Place):
                yield self.of(place, names), None
            case e.Read(what=rules.Define() as define):
                values = (self.of(x, names) for x in (node.subject, *node.arguments) if x)
                known: dict[Hashable, Reference] = {YOU: names.get(YOU, YOU)}
                known.update(zip(rules.inputs(define), values, strict=True))
                yield from ((_renamed(x, known), only) for x, only in self._looks_of(define))
        for child in walk.children(node) if node is not None else ():
            yield from self.looks(child, names)

    def _looks_of(self, define: rules.Define) -> set[Look]:
        if define not in self._looks:
            found = self.looks(contents_of(define), {})
            self._looks[define] = {x for x in found if _is_lasting(x[0], rules.inputs(define))}
        return self._looks[define]

    # ---- Changing

    def targets(self, line: s.Line) -> list[e.Expr]:
        """The places and tracks that the line itself changes."""
        found: tuple[e.Expr | None, ...] = ()
        match line:
            case s.Move():
                found = line.source or self.home(line.what), line.destination
            case s.Deal():
                found = line.source, line.destination
            case s.Swap():
                found = line.places or (self.home(line.one), self.home(line.other))
            case s.Change() | s.Roll():
                found = (line.target,)
        return [one for one in found if one]

    def changes(self, line: s.Line, names: Names) -> Iterator[tuple[Reference, s.Line]]:
        """What the line and the rules that it runs change, each with a line that does it."""
        yield from ((self.of(target, names), line) for target in self.targets(line))
        for routine in self.study.survey.callees(line):
            inside = self.given(line, routine, names)
            yield from ((_renamed(x, inside), by) for x, by in self._changes_of(routine).items())

    def all_changes(
        self, lines: Iterable[s.Line], names: Names
    ) -> Iterator[tuple[Reference, s.Line]]:
        """The same for a block, with the lines under its own."""
        for line in lines:
            yield from self.changes(line, names)
            yield from self.all_changes(lines_under(line), self.under(line, names))

    def _changes_of(self, routine: rules.Routine) -> dict[Reference, s.Line]:
        if routine not in self._changes:
            self._changes[routine] = {}  # For a rule that starts again inside itself.
            found = self.all_changes(routine.body, {})
            self._changes[routine] = {
                x: by for x, by in found if _is_lasting(x, routine.parameters)
            }
        return self._changes[routine]


def picked(binding: e.Binding) -> frozenset[int]:
    """The things that a binding can take, going by its variable's name."""
    test = binding.where
    test = test.operands[0] if isinstance(test, e.Logic) and test.operator == "and" else test
    match test:
        case e.Compare("is", left, e.Constant() as thing) if variable_of(left) is binding.variable:
            return ids_in(thing.type)
    return ids_in(binding.variable.type)


def references(study: Study) -> References:
    return study.once(references, lambda: References(study))


def all_heads(study: Study) -> list[s.Block]:
    """Of each action, menu and rule, and of each `choose` that is a decision of its own."""

    def later(block: s.Block) -> Iterator[s.Block]:
        index = 0
        while index < len(block):
            is_choice = isinstance(block[index], s.Choose)
            head = heads.split_choice(block[index:], study.world)[0] if is_choice else ()
            yield from [head] if head else ()
            index += len(head) or 1

    def find() -> Iterator[s.Block]:
        for routine in filter(study.reached.__contains__, study.routines):
            head, rest = heads.split(routine.body, study.world)
            yield from [routine.body] if routine.role == "menu" else [head, *later(rest)]
            for line in study.lines(s.Line, [routine]):
                yield from later(getattr(line, "body", ()))

    return study.once(all_heads, lambda: [head for head in find() if head])
