"""Carries out changes: a `set`, `add`, `remove` or `replace` goes in, and the tree is changed.

Each change is either made and recorded, or reported; a mistake in one never stops the next.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import attrs

from rulespec_compiler.diagnostics import MOST_PROBLEMS, Diagnostic, RulesError, error, gave_up
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.variants import contents, heads, inserting, replacing, values
from rulespec_compiler.variants.conflicts import admit
from rulespec_compiler.variants.finding import Aim, Finder, aim_of
from rulespec_compiler.variants.growth import Budget, Overgrown
from rulespec_compiler.variants.naming import last_name
from rulespec_compiler.variants.originals import ROUNDING, does_original, reads_original
from rulespec_compiler.variants.result import Change
from rulespec_compiler.variants.tree import Branch, Edit, Layer, grow, notes_of, rules_of


class Editor:
    """`touched` pairs each change that was made with the branch that it was made to.

    `fitted` has the same for the changes that fit a mechanic to a game.
    """

    def __init__(self, root: Branch) -> None:
        self.root = root
        self.contents = contents.Contents(root)
        self.problems: list[Diagnostic] = []
        self.touched: list[tuple[Change, Branch]] = []
        self.fitted: list[tuple[Change, Branch]] = []
        self.budget = Budget()

    def apply(self, changes: Iterable[n.Line], layer: Layer, scope: Branch) -> None:
        for change in rules_of(changes):
            try:
                _Attempt(self, change, layer, scope).run()
            except Overgrown:
                raise
            except RulesError as mistake:
                if not self._follows_from_syntax(mistake):
                    self.problems.extend(mistake.diagnostics)
            if len(self.problems) >= MOST_PROBLEMS:
                raise RulesError(*self.problems, gave_up(self.problems[-1]))

    def _follows_from_syntax(self, mistake: RulesError) -> bool:
        """A target on a line that did not parse is not missing."""
        if mistake.diagnostics[0].code != "unknown-target":
            return False
        words = set(mistake.diagnostics[0].span.text.split("."))
        return any(
            word in words
            for branch in self.root.descendants()
            if isinstance(branch.line, n.Broken)
            for word in branch.line.words
        )

    def withdraw_offers(self, layer: Layer) -> None:
        """An action that a layer removed, and did not declare again, leaves its menus too."""
        declared = {
            one.line.name.text for one in self.root.body() if isinstance(one.line, n.Routine)
        }
        gone = {
            one.line.name.text: removal
            for one in self.root.descendants()
            if isinstance(one.line, n.Routine) and one.line.name.text not in declared
            if (removal := one.removal()) and isinstance(removal.line, n.Remove)
            if removal.layer is layer
        }
        for branch in self.root.descendants():
            if isinstance(line := branch.line, n.Invoke) and line.verb == "offer":
                branch.removed_by = branch.removed_by or gone.get(last_name(line.target) or "")


def _entries(patch: Sequence[n.Line], target: Branch, overrides: bool) -> tuple[n.Line, ...]:
    """In a table `red: R13` is an entry, though on its own it reads as a field."""
    if not isinstance(target.principal().line, n.Table | n.Row):
        return tuple(patch)
    lines = []
    for line in patch:
        match line:
            case n.Field(name=key, type=n.Type(options=(n.TypeOption(value=value, some=False),))):
                line = n.Row((key,), value, span=line.span)
        lines.append(attrs.evolve(line, overrides=overrides) if isinstance(line, n.Row) else line)
    return tuple(lines)


class _Attempt:
    """One change, from finding its target to recording what it did."""

    def __init__(self, editor: Editor, change: n.Line, layer: Layer, scope: Branch) -> None:
        self.editor = editor
        self.contents = editor.contents
        self.change = change
        self.layer = layer
        self.scope = scope
        self.finder = Finder(scope, layer)

    def run(self) -> None:
        change = self.change
        targets = contents.items(change.what) if isinstance(change, n.Remove) else [change]
        self.editor.budget.change(change.span, len(targets))
        values.check_modifiers(change, *self.modifiers_of(change))
        match change:
            case n.Set():
                self.set(change)
            case n.Add():
                self.add(change)
            case n.Remove():
                for what in contents.items(change.what):
                    self.remove(what)
            case n.Insert():
                self.insert(change)
            case n.Replace():
                self.replace(change)

    def modifiers_of(self, change: n.Line) -> tuple[str, ...]:
        """Those that it may take. The condition on a whole column chooses among its rows."""
        if not isinstance(change, n.Set | n.Add):
            return ()
        target = change.target.callee if isinstance(change.target, n.Call) else change.target
        found = self.finder.find(aim) if (aim := aim_of(target)) else []
        is_column = any(isinstance(one.principal().line, n.Field) for one in found)
        return (*ROUNDING * isinstance(change, n.Set), *["guard"] * is_column)

    def insert(self, change: n.Insert) -> None:
        aim = self.aim(change.target)
        branch = self.one(aim)
        change = attrs.evolve(change, body=_entries(change.body, branch, overrides=True))
        for row in change.body if not branch.removal() else ():
            if isinstance(row, n.Row):
                self.contents.claim_entry(branch.principal(), row, self.layer, str(aim))
        conditions = heads.conditions_round(branch)
        if inserting.insert(branch, change, self.layer, str(aim)):
            heads.check_kept(conditions, Edit(self.layer, change))
            self.record(f"add {change.position}", branch, (), change.body)

    def replace(self, change: n.Replace) -> None:
        aim = self.aim(change.target)
        branch = self.one(aim)
        change = attrs.evolve(change, body=_entries(change.body, branch, overrides=False))
        old = branch.lines()
        conditions = heads.conditions_round(branch)
        if replacing.replace(branch, change, self.layer, str(aim)):
            heads.check_kept(conditions, Edit(self.layer, change))
            wraps = does_original(change.body) or reads_original(*change.body)
            self.record("wrap" if wraps else "replace", branch, old, branch.lines())

    def aim(self, target: n.Node) -> Aim:
        aim = aim_of(target)
        if aim is None:
            fix = 'Write a name such as `round_limit`, a path such as `buy.price`, or a "title".'
            raise error("unknown-target", target.span, "This does not name a rule.", fix)
        return aim

    def one(self, aim: Aim) -> Branch:
        if not self.finder.find(aim):
            if self.contents.owners(aim.parts):
                message = f"`{aim}` is a thing in the game, not one of its rules."
                fix = f"Write `remove {aim}`, or change a field with `set {aim}.FIELD to ...`."
                raise error("misplaced-change", aim.span, message, fix)
            raise self.finder.unknown(aim, self.contents.names())
        return self.finder.one(aim)

    def owners(self, aim: Aim) -> list[Branch]:
        """The kinds with a member or row of this name, unless it names a rule more exactly."""
        found = self.finder.find(aim)
        if any(self.finder.is_exact(aim, branch) for branch in found):
            return []
        owners = self.contents.owners(aim.parts)
        if len(owners) > 1:
            paths = (f"`{contents.kind_of(one).name.text}.{aim}`" for one in owners)
            fix = f"Write the one you mean: {' or '.join(paths)}."
            raise error("ambiguous-target", aim.span, f"Several kinds have a `{aim}`.", fix)
        return owners

    def record(
        self,
        verb: str,
        branch: Branch,
        old: Sequence[n.Line],
        new: Sequence[n.Line],
        target: str = "",
    ) -> None:
        change = self.change
        if not isinstance(branch.line, n.Kind) or verb in ("replace", "wrap"):
            self.editor.budget.grow(change.span, branch, old, new)
        target = target or self.finder.path_of(branch)
        notes = () if isinstance(change, n.Insert | n.Replace) else notes_of(change.body)
        made = Change(verb, target, change.span, tuple(old), tuple(new), self.layer.title, notes)
        self.editor.touched.append((made, branch))

    def remove(self, what: n.Expr) -> None:
        edit = Edit(self.layer, self.change, "whole")
        if isinstance(what, n.Each):
            self.remove_each(what.binding, edit)
            return
        aim = self.aim(what)
        used = [
            one
            for one in self.finder.named.get(str(aim), ())
            if isinstance(one.line, n.Use) and not one.echo
        ]
        owners = [] if used else self.owners(aim)
        if not (used or owners or self.finder.find(aim)):
            owners = self.contents.owners(aim.parts, guess=True)
        for owner in owners:
            name = n.Name(aim.parts[-1], span=aim.span)
            if self.contents.remove(owner, name, edit):
                self.record("remove", owner, [n.RowRemoval(name, span=aim.span)], (), str(aim))
        if not owners:
            self.remove_branch(used[0] if used else self.to_remove(aim), edit, str(aim))

    def to_remove(self, aim: Aim) -> Branch:
        """A title that a section shares with one example or check means that example or check."""
        found = [one for one in self.finder.find(aim) if not isinstance(one.line, n.Section)]
        is_one = len(found) == 1 and isinstance(found[0].line, n.Example | n.Claim)
        return found[0] if is_one and not aim.parts else self.one(aim)

    def remove_branch(self, branch: Branch, edit: Edit, target: str) -> None:
        if admit(branch, edit, target):
            self.record("remove", branch, branch.lines(), ())
            replacing.remove(branch, edit)

    def remove_each(self, binding: n.Binding, edit: Edit) -> None:
        sort = binding.name.text
        if sort not in ("example", "aim", "sometimes", "always") or binding.source or binding.where:
            raise error(
                "misplaced-change",
                binding.span,
                "A variant can only `remove each` `example`, `aim`, `sometimes` or `always`.",
                "Remove cards by name, as in `remove [a, b]`, or put this under `add to setup:`.",
            )
        for branch in self.scope.body():
            line = branch.line
            if sort == (
                "example" if isinstance(line, n.Example) else getattr(line, "strength", "")
            ):
                while branch.echo:
                    branch = branch.echo
                self.remove_branch(branch, edit, sort)

    def add(self, change: n.Add) -> None:
        is_entry = isinstance(change.target, n.Call)
        aim = self.aim(change.target.callee if isinstance(change.target, n.Call) else change.target)
        is_whole = not is_entry and self.finder.find(aim) and not self.owners(aim)
        branch = self.one(aim) if is_whole else None
        if branch and isinstance(branch.principal().line, n.Kind):
            old = branch.lines()
            if self.contents.add(branch, change, self.layer, str(aim)):
                self.record("add", branch, old, branch.lines())
            return
        line = branch and branch.principal().line
        if isinstance(line, n.Routine) and line.role == "menu":
            offers = (n.Invoke("offer", one, span=one.span) for one in contents.items(change.value))
            path = n.Path(tuple(n.Name(part, span=aim.span) for part in aim.parts), span=aim.span)
            target = change.target if isinstance(change.target, n.Text) else path
            self.insert(n.Insert("to", target, body=(*offers, *change.body), span=change.span))
            return
        if line and line.body and not values.is_settable(line):
            message = f"`{aim}` is made of lines, and has no single value to add to."
            fix = f"Write `add to {aim}:`, with the new lines below."
            raise error("misplaced-change", change.target.span, message, fix)
        span = change.value.span
        more = n.Binary("+", n.Name("original", span=span), change.value, span=span)
        self.set(
            n.Set(
                change.target, more, modifiers=change.modifiers, body=change.body, span=change.span
            )
        )

    def set(self, change: n.Set) -> None:
        call = change.target if isinstance(change.target, n.Call) else None
        target, keys = (call.callee, call.arguments) if call else (change.target, None)
        aim = self.aim(target)
        if keys is None and (owners := self.owners(aim)):
            old = owners[0].lines()
            name = n.Name(aim.parts[-1], span=aim.span)
            if self.contents.set_count(owners[0], name, change, self.layer):
                self.record("set", owners[0], old, owners[0].lines(), str(aim))
            return
        if not self.finder.find(aim):
            if isinstance(target, n.Member) and self.set_part(target, keys, change):
                return
            if keys is None and self.set_credit(aim, change):
                return
        branch = self.one(aim)
        line, old = branch.principal().line, branch.lines()
        if isinstance(line, n.Table) and keys is not None:
            self.set_entry(branch, keys, change)
        elif isinstance(line, n.Field):
            self.set_column(branch.holder(), line.name, keys, change)
        elif isinstance(line, n.Kind | n.Table):
            if self.contents.set_all(branch, change, self.layer, str(aim)):
                self.record("set", branch, old, branch.lines())
        else:
            if keys and keys != tuple(one.name for one in getattr(line, "parameters", ())):
                message = f"`{aim}` is not a table, so it has no single entry to set."
                fix = f"Write `set {aim} to ...`, or put a `case` under `add to {aim}:`."
                raise error("misplaced-change", change.target.span, message, fix)
            if values.set_value(branch, change, self.layer, str(aim)):
                self.record("set", branch, old, branch.lines())

    def set_entry(self, table: Branch, keys: tuple[n.Expr, ...], change: n.Set) -> None:
        if self.contents.set_entry(table.principal(), keys, change, self.layer):
            row = n.Row(keys, change.value, True, span=change.span)
            self.record("set", table, (), [row], change.target.span.text)

    def set_part(self, target: n.Member, keys: tuple[n.Expr, ...] | None, change: n.Set) -> bool:
        """`set tuna_terrace.price to 200`: a cell of a sheet, or an entry of a table."""
        aim, field = aim_of(target.subject), target.name
        if aim is None or not aim.parts:
            return False
        row = n.Name(aim.parts[-1], span=aim.span)
        known = self.contents.owners(aim.parts)
        owners = [
            one
            for one in known or self.contents.owners(aim.parts, guess=True)
            if field.text in contents.fields_of(one)
        ]
        for owner in owners:
            self.set_cell(owner, row, field, keys, change)
        if owners:
            return True
        tables = [
            one
            for one in self.finder.by_path([field.text])
            if isinstance(line := one.principal().line, n.Table) and len(line.path.parts) > 1
        ]
        if len(tables) == 1:
            self.set_entry(tables[0], (row, *(keys or ())), change)
            return True
        if known:
            raise contents.unknown_field(known, row, field)
        return False

    def set_cell(
        self,
        owner: Branch,
        row: n.Name,
        field: n.Name,
        keys: Sequence[n.Expr] | None,
        change: n.Set,
    ) -> None:
        if keys and len(keys) > 1:
            message = f"`{field.text}` has at most one key."
            raise error("misplaced-change", keys[1].span, message, "Leave the others out.")
        key = keys[0] if keys else None
        if self.contents.set_cell(owner, (row, field, key), change, self.layer):
            line = n.CellChange(row, field, key, change.value, span=change.span)
            self.record("set", owner, (), [line], f"{row.text}.{field.text}")

    def set_column(
        self, owner: Branch, field: n.Name, keys: Sequence[n.Expr] | None, change: n.Set
    ) -> None:
        """`set deed.price to original * 2` changes that cell of every row."""
        rows = contents.row_names(owner)
        if not rows:
            message = f"`{field.text}` is not a column of a spreadsheet with named rows."
            fix = "Give the sheet an `id` or `name` column, or change the field's kind instead."
            raise error("misplaced-change", change.target.span, message, fix)
        self.editor.budget.set_cells(change.span, len(rows))
        first = len(self.editor.touched)
        for row in rows:
            if not self.contents.is_removed(owner, row):
                self.set_cell(owner, n.Name(row, span=change.target.span), field, keys, change)
        made = [one for one, _ in self.editor.touched[first:]]
        del self.editor.touched[first:]
        if made:
            cells = [line for one in made for line in one.new]
            self.record("set", owner, (), cells, change.target.span.text)

    def set_credit(self, aim: Aim, change: n.Set) -> bool:
        """A header line can be set although the base game left it out."""
        games = self.finder.by_path(["game"])
        if not games or str(aim) not in n.CREDITS:
            return False
        credit = n.Credit(n.Name(str(aim), span=aim.span), change.value, span=change.span)
        (branch,) = grow([credit], games[0].layer)
        branch.edits.append(Edit(self.layer, change, "head"))
        games[0].principal().append([branch])
        self.record("set", branch, (), [credit], str(aim))
        return True
