"""The names that can be read at one line: a checked game and a row in, suggestions out.

The scope is built with the checker's own steps, so a variable has the type that it will have
once the line is finished. A step that is at fault adds nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs

from rulespec.lsp.project import Analysis
from rulespec.lsp.roles import Sort
from rulespec.lsp.spots import trail_to
from rulespec_compiler.diagnostics import NOWHERE
from rulespec_compiler.model import geometry, rules
from rulespec_compiler.model.world import Grid, PlaceFamily
from rulespec_compiler.semantics import conversions as to
from rulespec_compiler.semantics import expressions, functions, members, signatures, statements
from rulespec_compiler.semantics.context import Entry, Scope
from rulespec_compiler.semantics.names import WORDS
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax import parse_expression
from rulespec_compiler.syntax.blocks import TOP, read_line
from rulespec_compiler.syntax.words import CLOSERS, OPENERS, RESERVED, Word

_ENDS = ("first of", "last of", "top of", "bottom of", "empty", "full", "your")


@attrs.frozen
class Suggestion:
    """`sort` is None for a word of the language."""

    text: str
    sort: Sort | None = None
    detail: str = ""


def scope_at(
    analysis: Analysis, older: Analysis | None, above: Sequence[n.Node], number: int
) -> Scope | None:
    """`above` are the lines that the row is indented under, as the file itself has them."""
    context = analysis.context()
    if context is None or not context.world.box:
        context = (older.context() if older else None) or context
    if context is None or "Player" not in context.world.kinds:
        return None
    # Trying things out must leave no findings and no readings behind.
    scope = Scope(attrs.evolve(context, problems=[], readings=[], unspeakable=set()))
    game = analysis.assembled.file if analysis.assembled else analysis.file
    trail = trail_to(game.lines, analysis.path, number)
    holders = trail[:-1]
    if not trail or trail[-1].span.line != number:
        opener = above[-1].span.line if above else 0
        holders = trail_to(game.lines, analysis.path, opener) if above else []
    for holder in holders:
        with scope.context.apart():
            scope = _inside(holder, scope)
        for line in holder.body:
            is_here = line.span.source.path == analysis.file.source.path
            if any(line is one for one in (*holders, *trail)) or (
                is_here and line.span.line > number
            ):
                break
            if isinstance(line, n.Let | n.Choose):
                with scope.context.apart():
                    _, scope = statements.check(line, scope)
    return scope


def _inside(line: n.Line, scope: Scope) -> Scope:
    match line:
        case n.Routine() if routine := scope.context.rules.routines.get(line.name.text):
            return scope.with_variables(*routine.parameters)
        case n.Define() | n.Table():
            parameters = signatures.parameters(line.parameters, scope)
            return scope.with_variables(signatures.subject(line.path, scope), *parameters)
        case n.Place() | n.Track():
            return scope.with_variables(signatures.subject(line.path, scope))
        case n.Ranking():
            return _with_kind(line.variable.text, scope)
        case n.Winner():
            return _with_kind("player", scope)
        case n.ForEach():
            return expressions.binding(line.binding, scope)[1]
    return scope


def _with_kind(name: str, scope: Scope) -> Scope:
    kind = scope.context.variables.get(name)
    if kind is None or name in scope.variables:
        return scope
    return scope.with_variables(signatures.variable_for(kind, n.Node(span=NOWHERE)))


def _value(words: Sequence[Word]) -> n.Expr:
    return parse_expression(" ".join(word.text for word in words), NOWHERE)


def _bound_in(before: Sequence[Word], scope: Scope) -> Scope:
    """Adds the variables of the unfinished line itself."""
    for index, word in enumerate(before[:-1]):
        name = before[index + 1]
        if word.text in ("each", "choose") and name.kind == "NAME":
            scope = _with_kind(name.text, scope)
            rest = before[index + 3 :]
            end = next((i for i, one in enumerate(rest) if one.text in ("where", "for")), 0)
            if end and before[index + 2].text == "in":
                with scope.context.apart():
                    variable = n.Name(name.text, span=NOWHERE)
                    binding = n.Binding(variable, _value(rest[:end]), span=NOWHERE)
                    scope = expressions.binding(binding, scope)[1]
    equals = next((i for i, word in enumerate(before) if word.text == "="), None)
    if equals and before[0].text == "define":
        head = [*before[:equals], Word("SIGN", ":", 0, 0, 0)]
        with scope.context.apart():
            line = read_line(head, TOP, scope.context.rules.span.source)
            assert isinstance(line, n.Line)
            scope = _inside(line, scope)
    return scope


def names_after(before: Sequence[Word], scope: Scope) -> Iterator[Suggestion]:
    """The members after a dot, and otherwise every value."""
    scope = _bound_in(before, scope)
    if before and before[-1].text == ".":
        yield from _members(_subject(before[:-1]), scope)
        return
    for name, variable in scope.variables.items():
        if variable:
            yield Suggestion(name, Sort.LOCAL, to.describe(variable.type, scope.world))
    yield from map(_entry, scope.context.values.values())
    yield from variables(scope)
    yield from kinds(scope)
    free = (key for key, function in geometry.FUNCTIONS.items() if not function.is_member)
    built_in = (
        *WORDS,
        *_ENDS,
        *functions.TOTALS,
        *functions.OTHERS,
        *(free if scope.world.grids else ()),
    )
    yield from map(Suggestion, built_in)
    yield from things(scope)


def _subject(before: Sequence[Word]) -> Sequence[Word]:
    """The words at the end that a dot applies to, such as `first(row).cards`."""
    start, depth = len(before), 0
    while start:
        word = before[start - 1]
        depth += (word.text in CLOSERS) - (word.text in OPENERS)
        start -= 1
        previous = before[start - 1] if start else None
        if depth or word.text == "." or (previous and previous.text == "."):
            continue
        is_call = word.text == "(" and previous and previous.end_column == word.column
        if not (is_call and previous and previous.kind == "NAME" and previous.text not in RESERVED):
            break
    return before[start:]


def _members(words: Sequence[Word], scope: Scope) -> Iterator[Suggestion]:
    if not words:
        return
    if len(words) == 1 and (kind := scope.world.kinds.get(words[0].text)):
        names = (scope.world.things[id_].name for id_ in kind.ids)
        yield from (Suggestion(name, Sort.MEMBER, kind.name) for name in names)
        return
    # In `sum(lure.value for each lure)` the variable is typed before it is bound.
    if words[0].text not in scope.context.values:
        scope = _with_kind(words[0].text, scope)
    with scope.context.apart():
        subject = expressions.check(_value(words), scope)
        yield from map(_entry, members.declared_for(subject, scope))
        yield from map(Suggestion, members.built_in_for(subject, scope))


def _entry(entry: Entry) -> Suggestion:
    match entry.made:
        case rules.Setting():
            return Suggestion(entry.name, Sort.CONSTANT, "setting")
        case rules.Table(is_field=is_field):
            return Suggestion(entry.name, Sort.CONSTANT, "field" if is_field else "table")
        case rules.Track():
            return Suggestion(entry.name, Sort.STATE, "track")
        case PlaceFamily() | Grid():
            return Suggestion(entry.name, Sort.STATE, "place")
    return Suggestion(entry.name, Sort.DEFINITION, "definition")


def kinds(scope: Scope) -> Iterator[Suggestion]:
    return (Suggestion(name, Sort.KIND, kind.family) for name, kind in scope.world.kinds.items())


def variables(scope: Scope) -> Iterator[Suggestion]:
    known = scope.context.variables.items()
    return (Suggestion(name, Sort.LOCAL, f"any {kind.name}") for name, kind in known)


def things(scope: Scope, only_pieces: bool = False) -> Iterator[Suggestion]:
    for thing in scope.world.things:
        is_wanted = not only_pieces or thing.id in scope.world.sorts
        if thing.kind and thing.name.isidentifier() and is_wanted:
            yield Suggestion(thing.name, Sort.MEMBER, thing.title or thing.kind.name)
