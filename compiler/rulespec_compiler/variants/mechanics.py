"""`use`: the name of a mechanic goes in, and its declarations become part of the game.

A mechanic is included once, however many use it. The game's own declaration of a name wins over
the mechanic's, and a hole that is not set is left as a `needs` line for the checker to verify.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import attrs

from rulespec_compiler.diagnostics import Diagnostic, Related, RulesError, error, suggest
from rulespec_compiler.model.world import variable_name
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.variants.editing import Editor
from rulespec_compiler.variants.finding import aim_of
from rulespec_compiler.variants.growth import Overgrown
from rulespec_compiler.variants.naming import name_of_line
from rulespec_compiler.variants.renaming import rename_kinds, rename_value
from rulespec_compiler.variants.tree import Branch, Edit, Layer, grow, notes_of, rules_of

LIBRARY = Path(__file__).parent.parent / "library"


@functools.cache
def is_library_file(path: str) -> bool:
    return Path(path).resolve().parent == LIBRARY.resolve()


class Mechanics:
    def __init__(self, editor: Editor, read: Callable[[Path], n.File]) -> None:
        self.editor = editor
        self.root = editor.root
        self.read = read
        self.declared: dict[str, n.Mechanic] = {}
        self.included: dict[str, Branch] = {}
        self.kinds: dict[str, dict[str, n.Name]] = {}
        self.filled: list[tuple[Branch, Branch]] = []
        self.replaced: list[tuple[n.Line, Branch]] = []
        self._open: dict[int, set[str]] = {}

    def declare(self, lines: Iterable[n.Line]) -> Iterator[n.Line]:
        """Takes a file's own mechanics out of its lines, and gives back the rest."""
        for line in lines:
            if isinstance(line, n.Mechanic):
                self.declared[line.name.text] = line
            else:
                yield line

    def expand_all(self) -> None:
        """Outer uses come in first, so that a mechanic stands where the game itself asks for it.

        They are fitted last, so that their changes reach the mechanics that they use in turn.
        """
        while self._waiting():
            arrived = []
            while waiting := self._waiting():
                for branch in sorted(waiting, key=_depth):
                    branch.group, branch.children = True, []
                    with self._reporting():
                        arrived += [(branch, group)] if (group := self._bring_in(branch)) else []
            for branch, group in sorted(arrived, key=lambda pair: -_uses_around(pair[0])):
                with self._reporting():
                    self._fit(branch, group)
        self._shadow()

    def _waiting(self) -> list[Branch]:
        return [one for one in self.root.body() if isinstance(one.line, n.Use)]

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except Overgrown:
            raise
        except RulesError as mistake:
            self.editor.problems.extend(mistake.diagnostics)

    def _find(self, name: n.Name) -> n.Mechanic | None:
        """None if the mechanic's first line did not parse, which has been reported."""
        if name.text in self.declared:
            return self.declared[name.text]
        library = {path.stem: path for path in LIBRARY.glob("*.rules")}
        if name.text in library:
            lines = self.read(library[name.text]).lines
            return next((line for line in lines if isinstance(line, n.Mechanic)), None)
        if any(
            isinstance(one.line, n.Broken) and name.text in one.line.words
            for one in self.root.children
        ):
            return None
        known = sorted({*library, *self.declared})
        fix = suggest(name.text, known, f"The mechanics are: {', '.join(known)}.")
        message = f"There is no mechanic called `{name.text}`."
        raise error("unknown-mechanic", name.span, message, fix)

    def _bring_in(self, branch: Branch) -> Branch | None:
        """The group that holds the mechanic's lines."""
        use = branch.line
        assert isinstance(use, n.Use)
        group = self.included.get(use.name.text)
        if group is not None and not group.removal():
            branch.echo = group
            return group
        mechanic = self._find(use.name)
        if mechanic is None:
            return None
        self.included[use.name.text] = branch
        self._include(mechanic, use, branch)
        return branch

    def _fit(self, branch: Branch, group: Branch) -> None:
        use = branch.line
        _restate_needs(branch, group)
        changes = []
        for change in rules_of(use.body):
            with self._reporting():
                if not self._fill(change, group, branch.layer):
                    changes.append(change)
        routine = next((one for one in group.body() if isinstance(one.line, n.Routine)), None)
        sets = [line for line in rules_of(use.body) if not any(line is one for one in changes)]
        notes = [*notes_of(use.body), *(note for line in sets for note in line.body)]
        (routine or group).append(grow(notes, branch.layer))
        first = len(self.editor.touched)
        self.editor.apply(changes, branch.layer, group)
        if group is branch or not branch.layer.parents:
            # Fitting a mechanic to a game is not a difference from the base game.
            self.editor.fitted += self.editor.touched[first:]
            del self.editor.touched[first:]

    def _open_kinds(self, mechanic: n.Mechanic) -> set[str]:
        """The kinds that it needs, with those that it leaves open in the mechanics that it uses."""
        if id(mechanic) not in self._open:
            self._open[id(mechanic)] = set()  # Mechanics may use each other in a circle.
            own = {name_of_line(line) for line in mechanic.body if _needs_kind(line)}
            uses = (line for line in mechanic.body if isinstance(line, n.Use))
            self._open[id(mechanic)] = own.union(*map(self._left_open, uses))
        return self._open[id(mechanic)]

    def _left_open(self, use: n.Use) -> set[str]:
        with contextlib.suppress(RulesError):  # An unknown one is reported when its turn comes.
            if mechanic := self._find(use.name):
                return self._open_kinds(mechanic) - set(_kinds_set(use))
        return set()

    def _include(self, mechanic: n.Mechanic, use: n.Use, group: Branch) -> None:
        holes = self._open_kinds(mechanic)
        sets = {hole: line for hole, line in _kinds_set(use).items() if hole in holes}
        kinds = self.kinds[use.name.text] = {
            hole: line.value for hole, line in sets.items() if isinstance(line.value, n.Name)
        }
        lines = [rename_kinds(line, kinds) if kinds else line for line in mechanic.body]
        for index, line in enumerate(lines):
            old = mechanic.body[index]
            if isinstance(line, n.Needs) and (kind := kinds.get(name_of_line(old))):
                # If the game has no such kind, its own line is the one to correct.
                lines[index] = attrs.evolve(
                    line, path=n.Path((kind,), span=kind.span), span=kind.span
                )
            elif isinstance(line, n.Use):
                passed_on = (sets[hole] for hole in kinds if hole in self._left_open(line))
                lines[index] = attrs.evolve(line, body=(*passed_on, *line.body))
        group.append(grow(rules_of(lines), group.layer))
        routine = next((one for one in group.body() if isinstance(one.line, n.Routine)), None)
        (routine or group).insert(0, grow(notes_of(lines), group.layer))

    def _fill(self, change: n.Line, group: Branch, layer: Layer) -> bool:
        """Fills a hole. False if the change is about something else."""
        assert isinstance(group.line, n.Use)
        if not isinstance(change, n.Set) or not (aim := aim_of(change.target)) or not aim.parts:
            return False
        kinds = self.kinds[group.line.name.text]
        if str(aim) in kinds and kinds[str(aim)] == change.value:
            return True
        variables = {variable_name(hole): variable_name(kind.text) for hole, kind in kinds.items()}
        wanted = (variables.get(aim.parts[0], aim.parts[0]), *aim.parts[1:])
        holes = {
            one.line.path.text: (one, one.line)
            for one in group.body()
            if isinstance(one.line, n.Needs)
        }
        if str(aim) in kinds or (str(aim) in holes and _needs_kind(holes[str(aim)][1])):
            raise _bad_kind(change, str(aim), kinds.get(str(aim)), group)
        if ".".join(wanted) not in holes:
            self._check_spelling(change, ".".join(wanted), [*holes, *kinds], group)
            return False
        branch, hole = holes[".".join(wanted)]
        value = aim_of(change.value)
        if value and value.parts in (wanted, aim.parts):
            return True
        define = n.Define(
            attrs.evolve(hole.path, span=change.target.span),
            value=change.value,
            modifiers=change.modifiers,
            span=change.span,
        )
        if wanted != aim.parts:
            hole_kind = {
                one: kind for one, kind in kinds.items() if variable_name(one) == aim.parts[0]
            }
            old_path = attrs.evolve(
                hole.path, parts=(n.Name(aim.parts[0], span=aim.span), *hole.path.parts[1:])
            )
            branch.line = rename_kinds(attrs.evolve(define, path=old_path), hole_kind)
        else:
            branch.line = define
        branch.layer = layer
        self.filled.append((branch, group))
        return True

    def _check_spelling(self, change: n.Set, path: str, holes: list[str], group: Branch) -> None:
        names = {part for one in group.descendants() for part in name_of_line(one.line).split(".")}
        if path.split(".")[-1] not in names and (fix := suggest(path, holes, "")):
            message = f"The `{name_of_line(group.line)}` mechanic has no `{path}` to set."
            raise error("unknown-target", change.target.span, message, fix)

    def _uses(self) -> list[Branch]:
        return [group for group in self.included.values() if not group.removal()]

    def _shadow(self) -> None:
        borrowed = {one: group for group in self._uses() for one in group.body()}
        own = {_key(one.line): one for one in self.root.body() if one not in borrowed}
        filled = {branch for branch, _ in self.filled}
        for branch in borrowed:
            if (mine := own.get(_key(branch.line))) and _key(branch.line) and branch not in filled:
                branch.removed_by = Edit(mine.layer, mine.line, "whole")
                self.replaced.append((mine.line, branch))

    def finish(self) -> None:
        """Settles filled holes that share a name, and marks what each mechanic brought in."""
        for branch, group in self.filled:
            mine = branch.principal()
            if mine.group or mine.removal() or not isinstance(line := mine.line, n.Define):
                continue
            rivals = [
                one for one in self.root.body() if one is not mine and _key(one.line) == _key(line)
            ]
            if rivals and all(one.lines() == mine.lines() for one in rivals):
                for one in rivals:
                    one.group, one.children = True, []
            elif rivals:
                new = f"{name_of_line(group.line)}_{line.path.parts[-1].text}"
                for one in group.descendants():
                    one.line = rename_value(attrs.evolve(one.line, body=()), line.path, new)
                    one.more = tuple(rename_value(more, line.path, new) for more in one.more)
                assert isinstance(mine.line, n.Define)
                mine.line = attrs.evolve(mine.line, value=line.value)
        for name, group in self.included.items():
            for one in group.body():
                uses = (found for found in one.lineage() if isinstance(found.line, n.Use))
                if isinstance(one.line, n.Declaration) and name_of_line(next(uses).line) == name:
                    one.line = attrs.evolve(one.line, mechanic=name)


def _restate_needs(use: Branch, used: Branch) -> None:
    """What a mechanic says that it needs holds for the mechanics that it uses, too."""
    beside = use.parent.children if use.parent else []
    outer = {name_of_line(one.line): one for one in beside if isinstance(one.line, n.Needs)}
    for one in used.children:
        if isinstance(one.line, n.Needs) and (restated := outer.get(name_of_line(one.line))):
            one.line, restated.group = restated.line, True


def _depth(branch: Branch) -> int:
    return len(list(branch.lineage()))


def _uses_around(branch: Branch) -> int:
    return sum(isinstance(one.line, n.Use) for one in branch.lineage())


def _kinds_set(use: n.Use) -> dict[str, n.Set]:
    """The lines under it that could fill a kind, by the name that they set."""
    sets = (line for line in use.body if isinstance(line, n.Set))
    return {line.target.text: line for line in sets if isinstance(line.target, n.Name)}


def _key(line: n.Line) -> str:
    """The name by which one declaration shadows another, if it can."""
    cannot = n.Needs | n.Use | n.Section | n.Ruling | n.Power | n.Example | n.Claim
    return "" if isinstance(line, cannot) else name_of_line(line)


def _needs_kind(line: n.Line) -> bool:
    match line:
        case n.Needs(type=n.Type(options=(n.TypeOption(value=n.Name(text=word)),))):
            return word in ("kind", "card", "piece")
        case _:
            return False


def _bad_kind(change: n.Set, hole: str, earlier: n.Name | None, group: Branch) -> RulesError:
    if not isinstance(change.value, n.Name):
        fix = f"Name one of the game's kinds, as in `set {hole} to Card`."
        return error("misplaced-change", change.value.span, f"`{hole}` must be a kind.", fix)
    return RulesError(
        Diagnostic(
            "variant-conflict",
            change.span,
            f"A game has each mechanic once, and its `{hole}` is already settled.",
            f"Set `{hole}` only where the mechanic is first used.",
            related=(Related(earlier.span if earlier else group.line.span, "first used here"),),
        )
    )
