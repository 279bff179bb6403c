"""Finds the game that a file names. A stranger's file can lead to a game, and to nothing else.

Errors quote the lines of what was read, so what is no game is refused without a word of it.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from rulespec_compiler import disk
from rulespec_compiler.diagnostics import RulesError, Span, error, suggest
from rulespec_compiler.syntax import nodes as n

FindGame = Callable[[str], Path | None]


def base_of(base: n.Text, find_game: FindGame | None) -> Path:
    """The file that a variant's `of` stands for."""
    own = Path(base.span.source.path)
    written = disk.beside(own, base.value)
    for path in (written, written / "game.rules", Path(f"{written}.rules")) if written else ():
        if not may_be_rules(path, own.parent) or not disk.is_file(path):
            continue
        # `variant "X" of "cathood"` in cathood.rules can only mean the bundled game.
        if path == written or disk.real(path) != disk.real(own):
            short = Path(os.path.normpath(path))
            return short if disk.real(short) == disk.real(path) else path
    if find_game and (bundled := find_game(base.value)):
        return bundled
    beside = []
    if written and disk.is_inside(written.parent, own.parent) and os.path.isdir(written.parent):
        files = (file.name for file in written.parent.glob("*.rules") if file.name != own.name)
        beside = [os.path.join(os.path.dirname(base.value), name) for name in files]
    otherwise = "Give the path of its .rules file from this folder, or a name from `rulespec list`."
    fix = suggest(base.value, beside, otherwise)
    raise error("missing-base", base.span, f"The game `{base.value}` cannot be found.", fix)


def may_be_rules(path: Path, folder: Path) -> bool:
    """Whether a file in the folder may have this one opened."""
    return disk.real(path).suffix.lower() == ".rules" or disk.is_inside(path, folder)


def require_game(file: n.File, folder: Path, at: Span) -> None:
    """Refuses a file outside the folder, unless it is a game or a variant, or is meant as one."""
    if disk.is_inside(Path(file.source.path), folder):
        return
    for line in file.lines:
        if isinstance(line, n.Game | n.Variant | n.Mechanic):
            return
        if isinstance(line, n.Broken) and line.words[:1] in (("game",), ("variant",)):
            return
    if [found.code for found in file.problems] != ["newer-language"]:
        raise no_game(file.source.path, at)


def no_game(name: str, at: Span) -> RulesError:
    message = f"`{name}` leads out of this folder, to something that is not a game."
    fix = "Name a .rules file that starts with `game` or `variant`, and check that one by itself."
    return error("outside-folder", at, message, fix)
