"""Puts a game together: a file and any variants go in, and one `Assembled` game comes out.

Parents are applied before their variants, and each variant once. A file that cannot be placed in
that order raises `RulesError`; every other mistake is in the result's `file.problems`.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import attrs

from rulespec_compiler import disk
from rulespec_compiler.diagnostics import (
    Diagnostic,
    Related,
    RulesError,
    Source,
    Span,
    UsageError,
    error,
)
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax import parse_file, parse_text
from rulespec_compiler.variants.afterwards import settle
from rulespec_compiler.variants.conflicts import conflict
from rulespec_compiler.variants.editing import Editor
from rulespec_compiler.variants.growth import MOST_VARIANTS
from rulespec_compiler.variants.inserting import place_declarations
from rulespec_compiler.variants.locating import FindGame, base_of, require_game
from rulespec_compiler.variants.mechanics import Mechanics
from rulespec_compiler.variants.naming import name_of_line, sort_of
from rulespec_compiler.variants.remarks import (
    left_out_examples,
    replaced_names,
    skipped_additions,
    stale_prose,
)
from rulespec_compiler.variants.result import Applied, Assembled, Change
from rulespec_compiler.variants.tree import NOTES, Branch, Edit, Layer, grow, notes_of

Parse = Callable[[Path], n.File]


def assemble(
    path: Path, variants: Sequence[Path] = (), find_game: FindGame | None = None
) -> Assembled:
    """`path` is a game or a variant. `find_game` turns a bundled name into its file."""
    return _Assembly(find_game).run(path, variants)


def assemble_text(
    text: str, path: str, variants: Sequence[Path] = (), find_game: FindGame | None = None
) -> Assembled:
    """As `assemble`, for a file that need not be saved."""
    return assemble_file(parse_text(text, path), variants, find_game)


def assemble_file(
    file: n.File,
    variants: Sequence[Path] = (),
    find_game: FindGame | None = None,
    parse: Parse = parse_file,
) -> Assembled:
    """As `assemble`. With its own `parse`, an editor supplies the other files that it has open."""
    assembly, path = _Assembly(find_game, parse), Path(file.source.path)
    assembly.files[disk.real(path)] = file
    return assembly.run(path, variants)


class _Assembly:
    def __init__(self, find_game: FindGame | None, parse: Parse = parse_file) -> None:
        self.parse = parse
        self.find_game = find_game
        self.files: dict[Path, n.File] = {}

    def read(self, path: Path, named_by: n.Text | None = None) -> n.File:
        if os.path.isdir(path):
            path /= "game.rules"
        if (key := disk.real(path)) not in self.files:
            if not os.path.isfile(path):
                raise UsageError(f"There is no file `{path}`.")
            self.files[key] = self.parse(path)
        file = self.files[key]
        at = named_by.span if named_by else Span(Source(str(path), ""), 0, 0, 0, 0)
        require_game(file, Path(at.source.path).parent, at)
        if file.problems and not file.lines:
            # It was refused as a whole, so nothing else can be said about it.
            raise RulesError(*file.problems)
        return file

    def ancestry(self, path: Path) -> list[n.File]:
        """The base game, then each variant on the way to this file."""
        chain = [self.read(path)]
        while header := _header(chain[0]):
            parent = self.read(base_of(header.base, self.find_game), header.base)
            if any(parent is file for file in chain):
                raise error(
                    "circular-variant",
                    header.base.span,
                    f'"{header.title}" would be a variant of itself.',
                    "Name the file of the game that it changes.",
                )
            if len(self.files) > MOST_VARIANTS + 1:
                message = f"A game can be played with at most {MOST_VARIANTS} variants."
                raise error("too-large", header.span, message, "Join some of them.")
            chain.insert(0, parent)
        return chain

    def run(self, path: Path, variants: Sequence[Path]) -> Assembled:
        chains = [self.ancestry(one) for one in (path, *variants)]
        base = chains[0][0]
        for chain in chains[1:]:
            _check_family(chain, base)
        first = Layer(_title(base), _start(base))
        root = Branch(n.Line(span=first.span), first)
        editor = Editor(root)
        mechanics = Mechanics(editor, self.read)
        root.append(grow(mechanics.declare(base.lines), first))
        mechanics.expand_all()
        applied: dict[int, Applied] = {}
        for chain in chains:
            parent = first
            for file in chain[1:]:
                if id(file) not in applied:
                    applied[id(file)] = _apply(file, parent, editor, mechanics)
                parent = applied[id(file)].layer
        mechanics.finish()
        problems = [found for file in self.files.values() for found in file.problems]
        lines, too_late = settle(root)
        lines = tuple(_introduced(line, applied.values()) for line in lines)
        return Assembled(
            attrs.evolve(base, lines=lines, problems=(*problems, *editor.problems, *too_late)),
            tuple(file.source for file in self.files.values()),
            tuple(applied.values()),
            tuple(attrs.evolve(change, within=_home(at)) for change, at in editor.touched),
            (
                *skipped_additions(editor.touched),
                *stale_prose([*editor.touched, *editor.fitted]),
                *replaced_names(mechanics.replaced),
                *left_out_examples(lines),
            ),
            root,
        )


def _introduced(line: n.Line, variants: Iterable[Applied]) -> n.Line:
    """The game's header, with what each variant says of itself as a further paragraph."""
    if not isinstance(line, n.Game):
        return line
    told = [one.notes for one in variants if one.notes]
    added = (note for notes in told for note in (n.Prose("", span=notes[0].span), *notes))
    return attrs.evolve(line, body=(*line.body, *added))


def _start(file: n.File) -> Span:
    return file.lines[0].span if file.lines else Span(file.source, 1, 1, 1, 1)


def _title(file: n.File) -> str:
    titles = (line.title for line in file.lines if isinstance(line, n.Game))
    return next(titles, file.source.path)


def _header(file: n.File) -> n.Variant | None:
    headers = [line for line in file.lines if isinstance(line, n.Variant | n.Game)]
    variants = [line for line in headers if isinstance(line, n.Variant)]
    if variants and len(headers) > 1:
        message = "A file holds one game or one variant, and this is a second."
        raise error("misplaced-change", headers[1].span, message, "Move it to a file of its own.")
    broken = (line for line in file.lines if isinstance(line, n.Broken))
    if not headers and any(line.span.text.startswith("variant") for line in broken):
        raise RulesError(*file.problems)
    return variants[0] if variants else None


def _check_family(chain: Sequence[n.File], base: n.File) -> None:
    header = _header(chain[-1])
    if header is None:
        raise error(
            "not-a-variant",
            _start(chain[-1]),
            "This file is not a variant, so it cannot be added to a game.",
            'Start it with `variant "Title" of "game.rules":`, and list its changes below.',
        )
    if chain[0] is not base:
        raise RulesError(
            Diagnostic(
                "different-base",
                header.base.span,
                f'"{header.title}" is a variant of `{chain[0].source.path}`, '
                f"not of `{base.source.path}`.",
                "Combine only variants of one game.",
                related=(Related(_start(base), "the game that is being played"),),
            )
        )


def _apply(file: n.File, parent: Layer, editor: Editor, mechanics: Mechanics) -> Applied:
    header = _header(file)
    assert header is not None
    layer = Layer(header.title, header.span, parent.parents | {parent})
    lines = list(mechanics.declare(line for line in file.lines if line is not header))
    editor.apply(header.body, layer, editor.root)
    mechanics.expand_all()
    declared = defaultdict(list)
    for other in editor.root.body():
        declared[type(other.line), name_of_line(other.line)].append(other)
    new = [
        one
        for one in grow(lines, layer)
        if _is_new(one, declared[type(one.line), name_of_line(one.line)], editor)
    ]
    place_declarations(editor.root, new)
    first = len(editor.touched)
    mechanics.expand_all()
    editor.touched[first:first] = [
        (
            Change("declare", name_of_line(one.line), one.line.span, (), one.lines(), layer.title),
            one,
        )
        for one in new
        if not isinstance(one.line, (*NOTES, n.Section, n.Broken)) and one.lines()
    ]
    editor.withdraw_offers(layer)
    return Applied(header.title, Path(file.source.path), notes_of(header.body), layer)


def _is_new(branch: Branch, namesakes: list[Branch], editor: Editor) -> bool:
    """Reports a declaration that the game already has, unless it is the very same."""
    line, name = branch.line, name_of_line(branch.line)
    if isinstance(line, (*NOTES, n.Section, n.Use, n.Power, n.Broken, n.Needs, n.Accept)):
        return True
    for other in namesakes:
        if any(isinstance(one.line, n.Use) for one in other.lineage()):
            continue
        if branch.layer.knows(other.layer):
            target = f'"{name}"' if isinstance(line, n.Example | n.Claim) else name
            editor.problems.append(
                Diagnostic(
                    "already-declared",
                    line.span,
                    f"The game already has the {sort_of(other.line)} `{name}`.",
                    f"To change it, put this under `replace {target}:`. Otherwise rename it.",
                    related=(Related(other.line.span, "it is declared here"),),
                )
            )
        elif other.lines() != branch.lines():
            mine, theirs = Edit(branch.layer, line), Edit(other.layer, other.line)
            editor.problems.extend(conflict(mine, theirs, name).diagnostics)
        return False
    return True


def _home(branch: Branch) -> Span:
    *_, declaration = (
        one for one in branch.lineage() if one is branch or (one.parent and not one.group)
    )
    return declaration.principal().line.span
