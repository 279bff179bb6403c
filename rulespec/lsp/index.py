"""What each name in a game's files refers to: checked files in, a `Mention` for each name out.

What the checker made of a name comes first. A name that it never reached, as in a half-written
rule, is looked up by its spelling and its role.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import attrs

from rulespec.lsp import roles
from rulespec.lsp.roles import Sort, Use
from rulespec.lsp.spots import Spot, real, spot_of
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import types
from rulespec_compiler.model.world import World
from rulespec_compiler.semantics.context import Context
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.walk import walk
from rulespec_compiler.syntax.words import RESERVED, Word, split
from rulespec_compiler.variants import Assembled
from rulespec_compiler.variants.finding import Finder, aim_of
from rulespec_compiler.variants.naming import levels
from rulespec_compiler.variants.tree import Branch

_HOLE = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")


@attrs.define(eq=False)
class Mention:
    """A declaration has a `sort` and is its own target. A name that is built in has no targets.

    A variable that is named for a kind has that kind's declaration as its `kind`.
    """

    spot: Spot
    text: str
    targets: set[Spot] = attrs.Factory(set)
    sort: Sort | None = None
    kind: Spot | None = None


class Index:
    def __init__(
        self, files: Mapping[str, n.File], assembled: Assembled | None, contexts: Sequence[Context]
    ) -> None:
        self.mentions: dict[Spot, Mention] = {}
        self._context = contexts[0] if contexts else None
        self._declared: dict[str, list[Mention]] = defaultdict(list)
        self._read: dict[Spot, set[Spot]] = defaultdict(set)
        # Every word in a `{hole}` has the span of the whole hole.
        self._read_in_row: dict[tuple[str, int, str, bool], set[Spot]] = defaultdict(set)
        for context in contexts:
            self._take_readings(context)
        uses = [pair for file in files.values() for pair in self._declare(file)]
        for mention, use in uses:
            found = self._read.get(mention.spot)
            mention.targets = self._look_up(mention.text, use) if found is None else set(found)
        for file in files.values():
            self._add_quoted(file)
        if assembled:
            self._add_targets(files, assembled)
            self._join_replacements(assembled.tree)
        self._add_effects()

    def at(self, path: str, line: int, column: int) -> Mention | None:
        """A cursor just after a name is still on it."""
        here = (one for spot, one in self.mentions.items() if spot[:2] == (path, line))
        return next((one for one in here if one.spot.column <= column <= one.spot.end_column), None)

    def sort_of(self, mention: Mention) -> Sort | None:
        """A target that is no name in a rules file is a row, or one of a kind's combinations."""
        targets = (self.mentions.get(spot) for spot in sorted(mention.targets))
        return mention.sort or next((one.sort if one else Sort.MEMBER for one in targets), None)

    def _take_readings(self, context: Context) -> None:
        for written, meaning in context.readings:
            name = written.callee if isinstance(written, n.Call) else written
            name = name.name if isinstance(name, n.Member) else name
            assert isinstance(name, n.Name)
            spans = _declarations(meaning, context.world)
            if isinstance(written, n.Call) and not isinstance(meaning, e.Read | e.Raised | e.Best):
                grids = (grid for grid in context.world.grids if grid.name == name.text)
                made = next(grids, None) or context.world.kinds.get(name.text)
                spans = [made.span] if made else []
            spot, targets = spot_of(name.span), _spots(spans)
            self._read[spot] |= targets
            self._read_in_row[*spot[:2], name.text, isinstance(written, n.Member)] |= targets

    def _add(self, spot: Spot, text: str) -> Mention:
        return self.mentions.setdefault(spot, Mention(spot, text))

    def _declare(self, file: n.File) -> Iterator[tuple[Mention, Use]]:
        """Records the declarations, and gives back the other names."""
        kinds = self._context.world.kinds if self._context else {}
        variables = self._context.variables if self._context else {}
        # Whose power counts is settled by a variable's name, however it got its type.
        families = self._context.world.families if self._context else []
        owners = {one.subject.name for one in families if one.in_force and one.subject}
        unkinded = {
            id(node.name)
            for node in walk(file)
            if isinstance(node, n.Let) or (isinstance(node, n.Parameter) and node.type)
        }
        for name, role in roles.roles(file):
            mention = self._add(spot_of(name.span), name.text)
            if role is Sort.MEMBER and name.text in kinds:
                role = Use.KIND
            if isinstance(role, Use):
                yield mention, role
                continue
            mention.sort, mention.targets = role, {mention.spot}
            self._declared[name.text].append(mention)
            is_kinded = id(name) not in unkinded or name.text in owners
            if role is Sort.LOCAL and name.text in variables and is_kinded:
                mention.kind = spot_of(variables[name.text].span)

    def _named(self, text: str, *sorts: Sort) -> set[Spot]:
        return {one.spot for one in self._declared.get(text, ()) if one.sort in sorts}

    def _look_up(self, text: str, use: Use) -> set[Spot]:
        match use:
            case Use.NOWHERE:
                return set()
            case Use.MECHANIC:
                return self._named(text, Sort.MECHANIC)
            case Use.EVENT:
                return self._named(text, Sort.EVENT)
            case Use.BLOCK:
                blocks = self._named(text, Sort.LABEL, Sort.ROUTINE)
                return blocks or self._named(text, Sort.STATE, Sort.DEFINITION)
            case Use.ROUTINE if found := self._named(text, Sort.ROUTINE):
                return found
            case Use.ROUTINE if found := self._named(text, Sort.LABEL):
                return found
        context, found = self._context, set()
        if context:
            kind = context.world.kinds.get(text) or context.variables.get(text)
            kinds = [kind.span] if kind else []
            values = [context.values[text].span] if text in context.values else []
            members = [entry.span for entry in context.members.get(text, ())]
            things = [context.world.things[id_].span for id_ in context.things.get(text, ())]
            order = {Use.KIND: [kinds], Use.AFTER_DOT: [members, things]}
            found = _spots(next(filter(None, order.get(use, [values, things, kinds])), []))
        if found or use is Use.KIND:
            return found or self._named(text, Sort.KIND)
        return self._named(text, Sort.KIND, Sort.MEMBER, Sort.CONSTANT, Sort.STATE, Sort.DEFINITION)

    def _add_quoted(self, file: n.File) -> None:
        """The names in the holes of prose and phrases, and the one that an `accept` quotes."""
        path, rows = real(file.source.path), file.source.text.split("\n")
        for node in walk(file):
            if not isinstance(node, n.Prose | n.Written | n.Accept):
                continue
            number, row = node.span.line, rows[node.span.line - 1]
            if isinstance(node, n.Accept):
                start = row.find(node.subject, row.find('"') + 1)
                is_path = start > 0 and re.fullmatch(r"[\w.]+", node.subject)
                parts = [(start, node.subject)] if is_path else []
            else:
                holes = _HOLE.finditer(row, node.span.column - 1, node.span.end_column - 1)
                parts = [(hole.start(1), hole[1]) for hole in holes if hole[1]]
            for start, text in parts:
                for word, dotted in _names_in(" " * start + text, number):
                    found = self._read_in_row.get((path, number, word.text, dotted))
                    if found is None:
                        found = self._look_up(word.text, Use.AFTER_DOT if dotted else Use.VALUE)
                    if isinstance(node, n.Accept):
                        found = found or self._look_up(word.text, Use.BLOCK)
                        found = found or self._look_up(word.text, Use.EVENT)
                    spot = Spot(path, number, word.column, word.end_column)
                    self._add(spot, word.text).targets = set(found)

    def _add_targets(self, files: Mapping[str, n.File], assembled: Assembled) -> None:
        """Links each part of a change's target to the line that it picks out."""
        layers = {real(str(one.path)): one.layer for one in assembled.variants}
        for path, file in files.items():
            holders = [node for node in walk(file) if isinstance(node, n.Variant | n.Use)]
            changes = [(holder, change) for holder in holders for change in holder.body]
            if not changes:
                continue
            finder = Finder(assembled.tree, layers.get(path, assembled.tree.layer))
            for holder, change in changes:
                for target in _targets_of(change):
                    self._link(target, finder, holder)

    def _link(self, target: n.Expr | n.Path, finder: Finder, holder: n.Line) -> None:
        aim = aim_of(target.callee if isinstance(target, n.Call) else target)
        found = finder.find(aim) if aim else []
        if isinstance(holder, n.Use):
            use = holder.name
            inside = (b for b in found if any(_uses(above, use) for above in b.lineage()))
            found = list(inside)
        # What a variant has added under the same name came after its target was found.
        older = [one for one in found if one.line.span.source is not target.span.source]
        if not aim or len(older or found) != 1:
            return
        (branch,) = older or found
        if isinstance(target, n.Text):
            mention = self._add(spot_of(target.span), target.span.text)
            mention.targets = {spot_of(branch.line.span)}
            return
        names = [node for node in walk(target) if isinstance(node, n.Name)][: len(aim.parts)]
        above = [
            (one.line, level) for one in branch.lineage() for level in reversed(levels(one.line))
        ]
        for name in reversed(names):
            while above and name.text not in above[0][1].names:
                del above[0]
            if not above:
                return
            line, level = above.pop(0)
            spelt = name.text if name.text in _spellings(line) else level.names[0]
            self.mentions[spot_of(name.span)].targets = self._meaning_in(line, spelt)

    def _meaning_in(self, line: n.Line, text: str) -> set[Spot]:
        """What a word of a line refers to, or the line itself if it is named by a keyword."""
        nodes = walk(attrs.evolve(line, body=()))
        words = (node for node in nodes if isinstance(node, n.Name) and node.text == text)
        found = [one for word in words if (one := self.mentions.get(spot_of(word.span)))]
        best = next((one for one in found if one.sort), found[0] if found else None)
        if best and best.kind and isinstance(line, n.Declaration):
            return {best.kind} if best.kind.line else set()
        return set(best.targets) if best and best.targets else {spot_of(line.span)}

    def _join_replacements(self, root: Branch) -> None:
        """A line that a variant writes again, heading and all, still has the old one's name."""
        for branch in root.descendants():
            new, old = roles.declared(branch.line), branch.echo and roles.declared(branch.echo.line)
            if new and old and (mention := self.mentions.get(spot_of(new[0].span))):
                mention.targets.add(spot_of(old[0].span))

    def _add_effects(self) -> None:
        for call in self._context.rules.effects.values() if self._context else ():
            if not call.span.source.path.endswith(".rules"):
                self._add(spot_of(call.span), call.routine.name).targets = _spots(
                    [call.routine.span]
                )


def connected(start: Mention, mentions: Iterable[Mention]) -> list[Mention]:
    """The mentions of one name. One with several targets, such as `end turn`, joins them all."""
    texts, targets = {start.text}, set(start.targets)
    every = list(mentions)
    texts |= {one.text for one in every if one.spot in targets}
    alike = [one for one in every if one.text in texts]
    while True:
        more = {spot for one in alike if one.targets & targets for spot in one.targets}
        if more <= targets:
            return [one for one in every if one.targets & targets or one.kind in targets]
        targets |= more


def _spots(spans: Iterable[Span]) -> set[Spot]:
    return {spot_of(span) for span in spans if span.line}


def _declarations(meaning: e.Expr, world: World) -> list[Span]:
    match meaning:
        case e.Local(variable=variable):
            # Under a kind, its variable is declared by no word of its own.
            kind, span = variable.kind, variable.span
            is_implied = kind and span.column < kind.span.column and span.line == kind.span.line
            return [kind.span if kind and is_implied else span]
        case e.Read(what=named) | e.Best(ranking=named) | e.Cells(grid=named):
            return [named.span]
        case e.Members(kind=kind):
            return [kind.span]
        case e.Raised(base=base):
            return _declarations(base, world)
        case e.OneOf(reads=reads):
            return [read.what.span for read in reads]
        case e.Constant(value=int(id_), type=types.Thing()):
            thing = world.things[id_]
            is_sole = thing.kind and thing.name == thing.kind.variable
            return [thing.kind.span if thing.kind and is_sole else thing.span]
    return []


def _names_in(text: str, number: int) -> Iterator[tuple[Word, bool]]:
    """Each name, and whether it follows a dot."""
    words = split(text, number)
    for index, word in enumerate(words):
        if word.kind == "NAME" and word.text not in RESERVED:
            yield word, index > 0 and words[index - 1].text == "."


def _spellings(line: n.Line) -> set[str]:
    return {node.text for node in walk(attrs.evolve(line, body=())) if isinstance(node, n.Name)}


def _uses(branch: Branch, name: n.Name) -> bool:
    return isinstance(branch.line, n.Use) and branch.line.name == name


def _targets_of(change: n.Line) -> Sequence[n.Expr | n.Path]:
    match change:
        case n.Set() | n.Add() | n.Insert() | n.Replace():
            return [change.target]
        case n.Remove(what=what):
            return what.items if isinstance(what, n.ListOf) else [what]
    return []
