"""Typesets a PDF: Typst source and its pictures in, the file's bytes out.

Only the fonts inside Typst and those of the theme are used, and no date is written, so every
machine gives the same bytes. Typst can read nothing but the files that it is handed.
"""

from __future__ import annotations

import json
import re
import tempfile
import textwrap
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

import typst

from rulespec.book.artwork import Artwork
from rulespec.book.edition import Edition
from rulespec.book.theme import FILE, line_of
from rulespec_compiler.diagnostics import Source, Span, error

_PACKAGE = re.compile(r'\b(?:import|include)\s+"@')
_LAST_LATIN_LETTER = "\u017f"
_ALWAYS_THERE = "–—’‘“”…−"


def typeset(edition: Edition, source: str, files: Mapping[str, Artwork]) -> bytes:
    return _compile(edition, source, files, None)[0]


def photograph(
    edition: Edition, source: str, files: Mapping[str, Artwork], pixels_per_inch: int
) -> list[bytes]:
    """A PNG file for each page."""
    return _compile(edition, source, files, pixels_per_inch)


def _compile(
    edition: Edition, source: str, files: Mapping[str, Artwork], ppi: int | None
) -> list[bytes]:
    """Adds to the edition's warnings the letters that no font has, and the text that overflows."""
    folder = edition.theme.folder
    _refuse_packages(folder)
    own_fonts = [str(folder / "fonts")] if folder and (folder / "fonts").is_dir() else []
    fonts = typst.Fonts(include_system_fonts=False, font_paths=own_fonts)
    wanted, families = edition.theme.type["font"], sorted(fonts.families())
    if wanted.casefold() not in map(str.casefold, families):
        fix = f"Put its files in the theme's `fonts` folder, or use one of: {', '.join(families)}."
        raise edition.theme.mistake("font", f"There is no font called `{wanted}`.", fix)
    with tempfile.TemporaryDirectory(prefix="rulespec-") as root:
        Path(root, "main.typ").write_bytes(source.encode())
        for name, picture in files.items():
            Path(root, name).write_bytes(picture.data)
        prober = typst.Compiler(root=root, font_paths=fonts)
        compiler = typst.Compiler(str(Path(root, "main.typ")), root=root, font_paths=fonts)
        try:
            made = compiler.compile(format="png" if ppi else "pdf", ppi=ppi)
            asks = "<overflow>" in source
            overflows = json.loads(compiler.query("<overflow>", field="value")) if asks else []
        except typst.TypstError as trouble:
            _refuse_pictures(prober, files)
            raise _mistake(edition, trouble) from trouble
        letters = sorted({c for c in source if c > _LAST_LATIN_LETTER} - set(_ALWAYS_THERE))
        _report_letters(edition, list(_missing(prober, letters)))
    _report_overflows(edition, list(dict.fromkeys(overflows)))
    assert made is not None
    return [made] if isinstance(made, bytes) else made


def _own_templates(folder: Path | None) -> list[Source]:
    paths = sorted(folder.glob("*.typ.j2")) if folder else []
    return [Source(str(path), path.read_text("utf-8", errors="replace")) for path in paths]


def _refuse_packages(folder: Path | None) -> None:
    for source in _own_templates(folder):
        if found := _PACKAGE.search(source.text):
            at = line_of(source, source.text.count("\n", 0, found.start()) + 1)
            message = "A template cannot use a Typst package, which would have to be downloaded."
            raise error("bad-template", at, message, "Copy what you need into the template.")


def _refuse_pictures(compiler: typst.Compiler, files: Mapping[str, Artwork]) -> None:
    for name, picture in files.items():
        try:
            compiler.compile(f'#image("/{name}")'.encode(), format="pdf")
        except typst.TypstError:
            message = f"The picture `{picture.cell.text}` cannot be read."
            fix = "Open it in a viewer, and save it again as PNG or JPEG."
            raise error("bad-picture", picture.cell, message, fix) from None


def _mistake(edition: Edition, trouble: typst.TypstError) -> Exception:
    own = _own_templates(edition.theme.folder)
    if not own:
        return trouble
    quoted = [line.strip() for line in re.findall(r"^ *\d+ │(.*)$", trouble.diagnostic, re.M)]
    lines = [line_of(s, n) for s in own for n in range(1, s.text.count("\n") + 2)]
    at = next((line for line in lines if line.text and line.text in quoted), lines[0])
    fix = " ".join(trouble.hints) or "Mend the Typst that the template writes."
    return error("bad-template", at, f"Typst says: {trouble.message}.", fix)


def _missing(compiler: typst.Compiler, letters: list[str]) -> Iterator[str]:
    """An archival PDF may not hold a missing glyph, so Typst refuses to make one that would."""
    if not letters:
        return
    probe = '#"' + " ".join(letters) + '"'
    try:
        compiler.compile(probe.encode(), format="pdf", pdf_standards="a-2b", timestamp=0)
    except typst.TypstError:
        if len(letters) == 1:
            yield letters[0]
        else:
            yield from _missing(compiler, letters[: len(letters) // 2])
            yield from _missing(compiler, letters[len(letters) // 2 :])


def _where(edition: Edition, letter: str) -> Span:
    folder = edition.theme.folder
    paths = sorted(folder.glob("*.toml")) if folder else []
    own = [Source(str(path), path.read_text("utf-8", errors="replace")) for path in paths]
    for source in (*edition.game.sources, *own, *_own_templates(folder)):
        if (at := source.text.find(letter)) >= 0:
            line, column = source.text.count("\n", 0, at) + 1, at - source.text.rfind("\n", 0, at)
            return Span(source, line, column, line, column + 1)
    return edition.rules.span


def _report_letters(edition: Edition, letters: list[str]) -> None:
    by_line: dict[tuple[str, int], list[tuple[Span, str]]] = {}
    for letter in letters:
        at = _where(edition, letter)
        by_line.setdefault((at.source.path, at.line), []).append((at, letter))
    for _, found in sorted(by_line.items()):
        found.sort(key=lambda one: one[0].column)
        said = ", ".join(f"{c} ({unicodedata.name(c, f'U+{ord(c):04X}')})" for _, c in found)
        fix = f"Put a font that has it in `theme/fonts` beside the game, where {FILE} can name it."
        message = f"No font has {said}, so the PDF shows an empty box there."
        edition.warn("missing-letter", found[0][0], message, fix)


def _report_overflows(edition: Edition, things: list[int]) -> None:
    """The templates mark a card that overflows with its id, and a summary with 0."""
    for id_ in things:
        if id_:
            name = textwrap.shorten(edition.names.thing(id_), 40, placeholder="…")
            message = f"The words of the card `{name}` do not fit on it."
            fix = "Shorten them. Until then they are printed on a page of their own."
            edition.warn("text-too-long", edition.rules.world.things[id_].span, message, fix)
        else:
            message = "Even the shortest summary does not fit, and runs on to another page."
            edition.warn("text-too-long", edition.rules.span, message, "Use a larger `--paper`.")
