"""What could be typed next: a cursor in, suggestions out.

Keywords are those that the grammar accepts after the words so far. Names come from the checker,
so after a dot they are the members of what stands before it.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from rulespec import catalog
from rulespec.lsp import roles, scopes
from rulespec.lsp.project import Analysis
from rulespec.lsp.roles import Sort
from rulespec.lsp.scopes import Suggestion
from rulespec_compiler.diagnostics import RulesError, Source
from rulespec_compiler.semantics.context import Scope
from rulespec_compiler.syntax import blocks, grammar
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.outline import Entry, outline
from rulespec_compiler.syntax.walk import walk
from rulespec_compiler.syntax.words import Word, split
from rulespec_compiler.variants import targets
from rulespec_compiler.variants.mechanics import LIBRARY

_NONSENSE = Word("SIGN", "?", 0, 0, 0)
_LONGEST_PHRASE = 4
_TYPES = ("number", "yes or no", "none", "place", "rule", "power", "text")
_ROLES = {
    "do": ("rule", "phase"),
    **dict.fromkeys(("must", "may", "offer", "can", "cannot", "play"), ("action", "menu")),
}
_NAMING = frozenset(
    {
        *("setting", "kind", "card", "piece", "grid", "ranking", "phase", "rule", "action", "menu"),
        *("event", "ending", "mechanic", "step", "case", "repeat", "let", "require", "plus"),
        "minus",
    }
)
_OWNED = frozenset({"place", "track", "define", "table", "needs"})
_TYPED = frozenset({"setting", "place", "track", "grid", "needs"})


def complete(
    analysis: Analysis, older: Analysis | None, line: int, column: int
) -> tuple[int, list[Suggestion]]:
    """The column at which the unfinished word starts, and what could stand there.

    `older` supplies the names while too little of the game can be checked.
    """
    rows = analysis.file.source.text.split("\n")[:line]
    # The probe makes a word of an empty one, and shows what the cursor is inside.
    rows[-1] = rows[-1][: column - 1].ljust(column - 1) + "x"
    source = Source(analysis.file.source.path, "\n".join(rows))
    try:
        entries, _ = outline(source)
    except RulesError:
        return column, []
    trail: list[Entry] = []
    while entries:
        trail.append(entries[-1])
        entries = entries[-1].under
    if not trail or (trail[-1].words[-1].line, trail[-1].words[-1].end_column) != (
        line,
        column + 1,
    ):
        return column, []
    *before, last = trail[-1].words
    above, families = _above(trail[:-1], source)
    scope = scopes.scope_at(analysis, older, above, trail[-1].words[0].line)
    place = _Place(analysis, older, above, families, scope)
    if last.kind == "NAME":
        found = list(place.after(before))
    elif last.kind == "PROSE" or (before and before[0].text == "written"):
        hole = rows[-1].replace("{{", "  ").rfind("{")
        if hole < 0 or "}" in rows[-1][hole:] or scope is None:
            return column, []
        *before, last = split(" " * (hole + 1) + rows[-1][hole + 1 :], line)
        found = list(scopes.names_after(before, scope)) if last.kind == "NAME" else []
    elif last.kind == "UNCLOSED":
        return last.column + 1, list(place.quoted(before))
    else:
        return column, []
    return last.column, list({one.text: one for one in reversed(found)}.values())[::-1]


def _above(trail: list[Entry], source: Source) -> tuple[list[n.Node], blocks.Families]:
    """The lines that the cursor is under, and the families of line that can stand there."""
    above: list[n.Node] = []
    families = blocks.TOP
    for entry in trail:
        line = None
        with contextlib.suppress(RulesError):
            line = blocks.read_line(entry.words, (*families, "note"), source)
            above.append(line)
        if entry.opens_block:
            families = blocks.families_under(line)
        else:
            families = ("when_empty",) if isinstance(line, n.Place) else ()
    return above, families


def _expected(words: Sequence[Word], families: blocks.Families) -> set[str]:
    expected: set[str] = set()
    for family in (*families, "note"):
        stuck = grammar.parse([*words, _NONSENSE], family)
        if isinstance(stuck, grammar.Stuck) and len(stuck.read) == len(words):
            expected |= stuck.expected()
    return expected


@attrs.frozen
class _Place:
    analysis: Analysis
    older: Analysis | None
    above: list[n.Node]
    families: blocks.Families
    scope: Scope | None

    def after(self, before: list[Word]) -> Iterator[Suggestion]:
        expected = _expected(before, self.families)
        if "NAME" in expected:
            yield from self._names(before)
        for keyword in sorted(word for word in expected if word.isalpha() and word.islower()):
            yield Suggestion(self._phrase(before, keyword))

    def _phrase(self, before: list[Word], keyword: str) -> str:
        """A keyword with those that must follow it: `at the same time`."""
        words = [keyword]
        while len(words) < _LONGEST_PHRASE:
            more = _expected([*before, *split(" ".join(words), 0)], self.families)
            if len(more) != 1 or not (word := more.pop()).islower():
                break
            words.append(word)
        return " ".join(words)

    def _names(self, before: list[Word]) -> Iterator[Suggestion]:
        said, scope = [word.text for word in before], self.scope
        if self.families == ("credit",):
            yield from (Suggestion(word) for word in n.CREDITS if not said)
        elif said == ["use"]:
            own = (x.name.text for x in self.analysis.file.lines if isinstance(x, n.Mechanic))
            names = sorted({*own, *(path.stem for path in LIBRARY.glob("*.rules"))})
            yield from (Suggestion(name, Sort.MECHANIC, "mechanic") for name in names)
        elif "change" in self.families and len(self.families) == 1 and _is_target(said):
            yield from self._targets(said)
        elif scope is None or (not said and "row" not in self.families):
            return
        elif not said:
            yield from scopes.things(scope)
        elif (len(said) == 1 and said[0] in _NAMING) or said[-2:] == [",", "as"]:
            return
        elif said[-1] in ("end", "because") or said[-2:] in (["after", "each"], ["before", "each"]):
            yield from self._blocks()
        elif said[0] in _OWNED and not {"=", ":", "("} & {*said}:
            yield from scopes.variables(scope) if len(said) == 1 else ()
        elif self._is_type(said):
            yield from scopes.kinds(scope)
            yield from map(Suggestion, _TYPES)
        elif said[-1] in ("each", "choose") or said[-2:] in (["is", "a"], ["is", "an"]):
            yield from scopes.variables(scope)
        elif said == ["announce"] or said[-2:] == [",", "on"]:
            yield from (Suggestion(name, Sort.EVENT, "event") for name in scope.context.events)
        elif said[-1] in _ROLES or (said[0] == "ask" and said[-1] == "to"):
            wanted = _ROLES.get(said[-1], ("action", "menu", "rule", "phase"))
            for name, routine in scope.context.rules.routines.items():
                if routine.role in wanted:
                    yield Suggestion(name, Sort.ROUTINE, routine.role)
        elif before[-1].kind != "INT":
            yield from scopes.names_after(before, scope)
        else:
            yield from scopes.things(scope, only_pieces=True)

    def _is_type(self, said: list[str]) -> bool:
        is_parameter = said.count("(") > said.count(")") and said[0] in _NAMING | _OWNED
        is_typed = said[0] in _TYPED or self.families == ("field",) or is_parameter
        return (
            is_typed and "=" not in said and ":" in said and said[-1] in (":", "or", "some", "of")
        )

    def _blocks(self) -> Iterator[Suggestion]:
        yield Suggestion("turn", Sort.LABEL, "a pass of `take turns`")
        for file in self.analysis.files.values():
            for line in walk(file):
                if isinstance(line, n.Routine | n.Step | n.Repeat | n.Require) and (
                    own := roles.declared(line)
                ):
                    yield Suggestion(own[0].text, Sort.LABEL)

    def _paths(self) -> dict[str, str]:
        """Each target of a change, with its sort. Under `use`, those of that mechanic."""
        assembled = self.analysis.assembled or (self.older and self.older.assembled)
        if not assembled:
            return {}
        found = targets(assembled)
        holder = self.above[-1]
        if not isinstance(holder, n.Use):
            return {target.path: target.sort for target in found}
        paths: dict[str, str] = {}
        for file in self.analysis.files.values():
            for mechanic in file.lines:
                if isinstance(mechanic, n.Mechanic) and mechanic.name == holder.name:
                    holes = (line for line in mechanic.body if isinstance(line, n.Needs))
                    paths |= {hole.path.text: f"needs {hole.type.span.text}" for hole in holes}
                    spans = {node.span for node in walk(mechanic)}
                    paths |= {one.path: one.sort for one in found if one.span in spans}
        return paths

    def _targets(self, said: list[str]) -> Iterator[Suggestion]:
        start = len(said)
        while start > 1 and said[start - 1] == ".":
            start -= 2
        prefix = "".join(said[start:])
        for path, sort in self._paths().items():
            if path.startswith(prefix) and not path.startswith('"'):
                yield Suggestion(path.removeprefix(prefix), Sort.LABEL, sort)
        if prefix and self.scope and said[0] == "set":
            words = split(prefix, 0)
            yield from scopes.names_after(words, self.scope)

    def quoted(self, before: list[Word]) -> Iterator[Suggestion]:
        said, own = [word.text for word in before], Path(self.analysis.path)
        if said[:1] == ["variant"] and said[-1] == "of":
            beside = [file.name for file in sorted(own.parent.glob("*.rules")) if file != own]
            yield from (Suggestion(name, Sort.MECHANIC) for name in (*beside, *catalog.names()))
        elif self.families == blocks.TOP and said[-1:] in (["from"], ["and"]):
            sheets = sorted([*own.parent.glob("*.[ct]sv"), *own.parent.glob("*.xlsx")])
            yield from (Suggestion(sheet.name, Sort.MECHANIC) for sheet in sheets)
        elif self.families == ("change",) and _is_target(said):
            for path, sort in self._paths().items():
                if path.startswith('"'):
                    yield Suggestion(path[1:-1], Sort.LABEL, sort)


def _is_target(said: list[str]) -> bool:
    """Whether the next word of a change belongs to its target."""
    if said[:1] == ["set"]:
        return "to" not in said and "(" not in said
    return bool(said) and (said[0] != "add" or bool({"before", "after", "to"} & {*said}))
