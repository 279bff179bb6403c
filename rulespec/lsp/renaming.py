"""Finds and renames a name in a game and in all its variants: a cursor in, edits out.

A rename is tried on a copy first. It is given only if every file then checks as before, and every
name in them still refers to the same declaration.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from rulespec import catalog
from rulespec.lsp.index import Mention, connected
from rulespec.lsp.project import Analysis, Project
from rulespec.lsp.roles import Sort
from rulespec.lsp.spots import Spot, real, spot_of, trail_to
from rulespec_compiler.diagnostics import Diagnostic, RulesError
from rulespec_compiler.model.rules import Table
from rulespec_compiler.model.world import variable_name
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.words import RESERVED, normalise, split
from rulespec_compiler.variants.mechanics import LIBRARY

Edits = dict[Spot, str]
Link = tuple[str, int, int, str, int, int]


class Refusal(Exception):
    """Why a name cannot be changed, in a sentence for the designer."""


def family(project: Project, own: Analysis) -> list[Analysis]:
    """The game and its variants: those that are open, and those in or just below their folders."""
    folders = {Path(path).parent for path in own.files} - {LIBRARY.resolve()}
    beside = (
        file for one in folders for shape in ("*.rules", "*/*.rules") for file in one.glob(shape)
    )
    paths = {*own.files, *project.texts, *(real(str(file)) for file in beside if file.is_file())}
    found = [own]
    for path in sorted(paths - {own.path}):
        try:
            other = project.analysis(path)
        except RulesError:
            continue
        is_unplaced = other.assembled is None and Path(path).parent in folders
        if not other.is_library and (is_unplaced or _base(other) == _base(own)):
            found.append(other)
    return found


def _base(analysis: Analysis) -> str | None:
    return real(analysis.assembled.file.source.path) if analysis.assembled else None


def references(start: Mention, members: Iterable[Analysis]) -> list[Mention]:
    """A spot comes once for each file of the family that reads it."""
    indexes = (member.index(whole=True) for member in members)
    return connected(start, (one for index in indexes for one in index.mentions.values()))


def renamable(analysis: Analysis, mention: Mention | None) -> Mention:
    """Raises `Refusal` for what no new name could make safe."""
    if mention is None or not mention.text.isidentifier():
        raise Refusal("There is no name here to change.")
    if not mention.targets or mention.text in ("setup", "play"):
        raise Refusal(f"`{mention.text}` is not a name that this game declares.")
    for target in sorted(mention.targets):
        _refuse_foreign(mention.text, target, analysis)
        declaration = analysis.index().mentions.get(target)
        if declaration is None or declaration.text != mention.text:
            where = f"{Path(target.path).name}:{target.line}"
            raise Refusal(f"`{mention.text}` takes its name from {where}. Change it there.")
    return mention


def _refuse_foreign(name: str, spot: Spot, own: Analysis) -> None:
    path = Path(spot.path)
    if path.suffix != ".rules" and spot.path != own.path:
        raise Refusal(f"`{name}` is in the spreadsheet {path.name}, which a rename never edits.")
    if path.is_relative_to(LIBRARY.resolve()):
        raise Refusal(f"The library's `{path.stem}` mechanic relies on the name `{name}`.")
    bundled = catalog.FOLDER.resolve()
    if path.is_relative_to(bundled) and not Path(own.path).is_relative_to(bundled):
        raise Refusal(f"`{name}` belongs to the bundled game {path.parent.name}.")


def rename(project: Project, own: Analysis, start: Mention | None, new: str) -> Edits:
    start, new = renamable(own, start), normalise(new)
    words = split(new, 1)
    if [(word.kind, word.text) for word in words] != [("NAME", new)] or new in RESERVED:
        raise Refusal(f"`{new}` cannot be a name. Write one word, such as `high_score`.")
    if new == start.text:
        return {}
    # Both sides are checked afresh, so that neither has seen more player counts than the other.
    project = Project(project.texts)
    own = project.analysis(own.path)
    members = list(_sound(family(project, own), start.text, own))
    found = references(start, members)
    edits = {one.spot: new for one in found if one.text == start.text}
    if own.index().sort_of(start) is Sort.KIND:
        edits |= _variables(found, members, variable_name(start.text), variable_name(new))
    else:
        edits |= _plurals(found, start.text, new)
    for spot in sorted(edits):
        _refuse_foreign(start.text, spot, own)
    files = {path: file for member in members for path, file in member.files.items()}
    edits |= _kept_columns(edits, files, start.text)
    texts = {path: _edited(file, path, edits) for path, file in files.items()}
    trial = Project(project.texts | texts)
    for member in members:
        _compare(member, trial.analysis(member.path), edits, start, new)
    return edits


def _sound(members: list[Analysis], name: str, own: Analysis) -> Iterator[Analysis]:
    """A file with mistakes may hide a use of the name, unless the word is nowhere in it."""
    for member in members:
        member.index(whole=True)
        text = member.file.source.text
        if not member.errors():
            yield member
        elif member is own or name in text or variable_name(name) in text:
            raise Refusal(f"Mend this mistake before renaming. {_cited(member.errors()[0])}")


def _cited(found: Diagnostic) -> str:
    return f"{Path(found.span.source.path).name}:{found.span.line}: {found.message}"


def _variables(found: list[Mention], members: list[Analysis], old: str, new: str) -> Edits:
    """A kind's new name is also that of each variable that is named for it."""
    edits = {one.spot: new for one in found if one.text == old}
    for member in members:
        mentions = member.index().mentions.values()
        edits |= {one.spot: new for one in mentions if one.text == old and one.targets & {*edits}}
    return edits | _plurals(found, old, new)


def _plurals(found: list[Mention], old: str, new: str) -> Edits:
    """As in `3 chips` and `set play.rounds to 5`."""
    return {one.spot: f"{new}s" for one in found if one.text == f"{old}s"}


def _kept_columns(edits: Edits, files: dict[str, n.File], old: str) -> Edits:
    """A field goes on reading the column that has its old name."""
    added = {}
    for spot in edits:
        match trail_to(files[spot.path].lines, spot.path, spot.line)[-2:]:
            case [n.Kind(sheets=[_, *_]), n.Field() as field] if not field.modifier("columns"):
                if spot_of(field.name.span) == spot:
                    line, end = field.span.end_line, field.span.end_column
                    added[Spot(spot.path, line, end, end)] = f", from column {old}"
    return added


def _edited(file: n.File, path: str, edits: Edits) -> str:
    rows = file.source.text.split("\n")
    for spot in sorted((spot for spot in edits if spot.path == path), reverse=True):
        row = rows[spot.line - 1]
        rows[spot.line - 1] = row[: spot.column - 1] + edits[spot] + row[spot.end_column - 1 :]
    return "\n".join(rows)


def _links(analysis: Analysis, edits: Edits) -> set[Link]:
    """Where each name and its declaration will start, once the edits are made."""
    growth = defaultdict(list)
    for edit, text in edits.items():
        growth[edit[:2]].append((edit.column, len(text) - (edit.end_column - edit.column)))

    def shift(spot: Spot) -> tuple[str, int, int]:
        before = (more for column, more in growth.get(spot[:2], ()) if column < spot.column)
        return spot.path, spot.line, spot.column + sum(before)

    return {
        (*shift(one.spot), *shift(target))
        for one in analysis.index(whole=True).mentions.values()
        for target in (*one.targets, *([one.kind] if one.kind else []))
    }


def _compare(before: Analysis, after: Analysis, edits: Edits, start: Mention, new: str) -> None:
    changed = _links(before, edits) ^ _links(after, {})
    lead = f"`{start.text}` cannot become `{new}`"
    if after.errors():
        raise Refusal(f"{lead} without a mistake. {_cited(after.errors()[0])}")
    if changed:
        path, line, *_ = min(changed)
        raise Refusal(f"{lead}: {Path(path).name}:{line} would then mean something else.")
    if _data(before) != _data(after):
        raise Refusal(f"{lead}: a spreadsheet would then be read differently.")


def _data(analysis: Analysis) -> list[object]:
    """What the cards and tables come to. A few names, such as `copies`, pick out a column."""
    context = analysis.context()
    assert context
    world = context.world
    tables = [field for kind in world.kinds.values() for field in kind.fields]
    tables += [one for one in context.rules.declarations if isinstance(one, Table)]
    things = [(thing.face, thing.count, thing.title) for thing in world.things]
    return [things, *(list(table.rows.values()) for table in tables)]
