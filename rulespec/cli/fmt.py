"""`rulespec fmt`: lays out rules files in place. A file that is refused is left as it was."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from rulespec.cli.options import AsJson


def fmt(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Rules files, folders of them, or - for stdin."),
    ],
    check: Annotated[
        bool, typer.Option("--check", help="Change nothing, and fail if a file would change.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Tidy the margins and spaces of rules files.

    \b
    Examples:
      rulespec fmt my-game
      rulespec fmt my-game/game.rules --check
    """
    import sys

    from rulespec import files
    from rulespec.cli import output
    from rulespec.english.grammar import counted
    from rulespec_compiler import report
    from rulespec_compiler.diagnostics import Diagnostic, RulesError, UsageError

    if paths == ["-"]:
        if as_json:
            raise UsageError("`-` prints the formatted text, so it cannot go with `--json`.")
        data = sys.stdin.buffer.read()
        tidy = _formatted(data, "<stdin>")
        if not check:
            sys.stdout.buffer.write(tidy)
        raise typer.Exit(check and tidy != data)
    found = {path.resolve(): path for given in paths for path in _files(given)}
    changed: list[str] = []
    findings: list[Diagnostic] = []
    refused = 0
    for path in found.values():
        data = path.read_bytes()
        try:
            tidy = _formatted(data, str(path))
        except RulesError as problem:
            findings += problem.diagnostics
            refused += 1
            continue
        if tidy == data:
            continue
        if not check:
            if not os.access(path, os.W_OK):
                raise UsageError(f"`{path}` is read-only, and is left as it is.")
            files.replace(path, tidy)
        changed.append(str(path))
        if not as_json:
            output.say(f"{'Would format' if check else 'Formatted'} {path}")
    output.show_findings(findings, sys.stderr)
    if as_json:
        as_data = [report.as_json(one) for one in findings]
        output.emit({"files": len(found), "changed": changed, "findings": as_data})
    else:
        if refused:
            output.say(f"{counted(refused, 'file')} with mistakes left unchanged.")
        if untouched := len(found) - len(changed) - refused:
            output.say(f"{counted(untouched, 'file')} already formatted.")
    raise typer.Exit(bool(findings or (check and changed)))


def _files(given: str) -> list[Path]:
    """A link that leads out of a folder is not followed."""
    from rulespec_compiler import disk
    from rulespec_compiler.diagnostics import UsageError

    path = Path(given)
    if os.path.isfile(given):
        if path.suffix != ".rules":
            raise UsageError(f"`{given}` is not a .rules file.")
        return [path]
    if not os.path.isdir(given):
        raise UsageError(f"There is no file or folder `{given}`.")
    found = [
        one
        for one in sorted(path.rglob("*.rules"))
        if one.is_file() and not any(part.startswith(".") for part in one.relative_to(path).parts)
        if disk.is_inside(one, path)
    ]
    if not found:
        raise UsageError(f"The folder `{given}` has no .rules files.")
    return found


def _formatted(data: bytes, name: str) -> bytes:
    """The same bytes if the text is tidy, whatever their encoding, and otherwise UTF-8."""
    from rulespec_compiler.decoding import decode
    from rulespec_compiler.diagnostics import Source, Span, error
    from rulespec_compiler.formatting import format_text

    text = decode(data)
    tidy = format_text(text, name)
    if tidy == text:
        return data
    if "\ufffd" in text and "\ufffd".encode() not in data:
        message = "This file has bytes that are not text, and formatting would lose them."
        raise error("not-text", Span(Source(name, ""), 0, 0, 0, 0), message, "Save it as UTF-8.")
    return (tidy.replace("\n", "\r\n") if b"\r\n" in data.replace(b"\0", b"") else tidy).encode()
