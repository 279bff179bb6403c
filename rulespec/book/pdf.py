"""Makes a PDF: an edition and its Typst source in, the file's bytes out.

What Typst finds wrong is traced to the line of the game or the theme that caused it.
"""

from __future__ import annotations

import functools
import re
import tempfile
import textwrap
import unicodedata
from collections.abc import Mapping
from typing import TYPE_CHECKING

from rulespec.book import confinement, typesetting
from rulespec.book.edition import Edition
from rulespec.book.theme import FILE
from rulespec.book.typesetting import Failure, Job, Made
from rulespec.own_files import line_of
from rulespec_compiler.diagnostics import Source, Span, error

if TYPE_CHECKING:
    from rulespec.book.artwork import Artwork

_SECONDS = 5
_THINGS_A_SECOND = 200
_SEALED = re.compile("Too many open files|file not found|package")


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
    theme = edition.theme
    job, templates = Job(source, theme.font_folders, ppi), theme.templates("typ")
    wanted, families = theme.type["font"], sorted(typesetting.fonts_of(job.fonts).families())
    if wanted.casefold() not in map(str.casefold, families):
        fix = f"Put its files in the theme's `fonts` folder, or use one of: {', '.join(families)}."
        raise theme.mistake("font", f"There is no font called `{wanted}`.", fix)
    if templates:
        # Inside an SVG, a picture that cannot be read would only be left out.
        _refuse_pictures(files)
        made = _confined(edition, job, files)
    else:
        made = typesetting.typeset(job, {name: picture.data for name, picture in files.items()})
    if isinstance(made, Failure):
        _refuse_pictures(files)
        raise _mistake(templates, made) if templates else RuntimeError(made.diagnostic)
    _report_letters(edition, made.missing)
    known = range(len(edition.rules.world.things))
    _report_overflows(edition, [id_ for id_ in dict.fromkeys(made.overflows) if id_ in known])
    return made.files


def _confined(edition: Edition, job: Job, files: Mapping[str, Artwork]) -> Made | Failure:
    theme = edition.theme
    if not confinement.HAS_LIMITS and not theme.is_chosen:
        message = "On this system, nothing stops a Typst template from fetching a package."
        fix = f"If you trust it, name it yourself: --theme {theme.folder}"
        raise error("bad-template", line_of(theme.templates("typ")[0], 1), message, fix)
    pictures = {name: picture.as_svg for name, picture in files.items()}
    seconds = _SECONDS + len(edition.rules.world.things) // _THINGS_A_SECOND
    seconds += sum(map(len, pictures.values())) >> 20
    with tempfile.TemporaryDirectory(prefix="rulespec-") as root:
        work = functools.partial(typesetting.typeset_sealed, job, root, pictures)
        try:
            return confinement.run(work, seconds * (4 if job.ppi else 1))
        except confinement.Excess as excess:
            raise theme.excessive("typ", excess) from None


def _refuse_pictures(files: Mapping[str, Artwork]) -> None:
    for name, picture in files.items():
        job = Job(f'#image("/{name}")', [], None)
        if isinstance(typesetting.typeset(job, {name: picture.data}), Failure):
            message = f"The picture `{picture.cell.text}` cannot be read."
            fix = "Open it in a viewer, and save it again as PNG or JPEG."
            raise error("bad-picture", picture.cell, message, fix)


def _mistake(templates: list[Source], failure: Failure) -> Exception:
    quoted = {line.strip() for line in re.findall(r"^ *\d+ │(.*)$", failure.diagnostic, re.M)}
    lines = [line_of(s, n) for s in templates for n in range(1, s.text.count("\n") + 2)]
    at = next((line for line in lines if line.text and line.text.strip() in quoted), lines[0])
    if _SEALED.search(failure.message):
        message = "A template cannot read a file or use a Typst package."
        return error("bad-template", at, message, "Copy what you need into the template.")
    fix = " ".join(failure.hints) or "Mend the Typst that the template writes."
    return error("bad-template", at, f"Typst says: {failure.message[:300]}.", fix)


def _where(edition: Edition, letter: str) -> Span:
    for source in (*edition.game.sources, *edition.theme.sources.values()):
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
            message = "The summary does not fit, and runs on to another page."
            edition.warn("text-too-long", edition.rules.span, message, "Use a larger `--paper`.")
