"""Runs Typst: its source and pictures in, pages or a failure out.

Only the fonts inside Typst and those of the theme are used, and no date is written, so every
machine gives the same bytes. It knows nothing of games, so that a confined process starts quickly.
"""

from __future__ import annotations

import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import typst

from rulespec.book import confinement

_LAST_LATIN_LETTER = "\u017f"
_ALWAYS_THERE = "–—’‘“”…−"
# Typst cannot be queried about a source that is no file, but it warns of an unknown font.
_TELL_OVERFLOWS = """
#context for found in query(<overflow>) { let _ = text(font: "overflow " + str(found.value), "") }
"""


class Job(NamedTuple):
    """With `ppi`, each page becomes a PNG file. `fonts` are folders."""

    source: str
    fonts: list[str]
    ppi: int | None


class Made(NamedTuple):
    """`overflows` are the values that the source labelled so. No font has the `missing` letters."""

    files: list[bytes]
    overflows: list[int]
    missing: list[str]


class Failure(NamedTuple):
    message: str
    hints: list[str]
    diagnostic: str


def fonts_of(folders: list[str]) -> typst.Fonts:
    return typst.Fonts(include_system_fonts=False, font_paths=folders)


def typeset(job: Job, pictures: Mapping[str, bytes]) -> Made | Failure:
    """For our own templates. The pictures are files, and the only ones that Typst can read."""
    with tempfile.TemporaryDirectory(prefix="rulespec-") as root:
        for name, data in pictures.items():
            Path(root, name).write_bytes(data)
        return _compile(job, fonts_of(job.fonts), root, {})


def typeset_sealed(job: Job, root: str, pictures: dict[str, str]) -> Made | Failure:
    """For a user's templates, in a confined process. `root` is an empty folder.

    Typst fetches any package that its source asks for, and no reading of the source can rule that
    out. So all that it needs is loaded first, the pictures as SVG in `sys.inputs`, and then it
    loses the means to open anything.
    """
    fonts = fonts_of(job.fonts)
    uses = (
        f'#text(font: {json.dumps(font.family, ensure_ascii=False)}, style: "{font.style.lower()}",'
        f" weight: {font.weight}, stretch: {font.stretch * 100}%)[a]"
        for font in fonts.fonts()
        if font.path
    )
    _compile(Job(" ".join(uses), job.fonts, None), fonts, root, {})
    confinement.seal()
    return _compile(job, fonts, root, pictures)


def _compile(job: Job, fonts: typst.Fonts, root: str, inputs: dict[str, str]) -> Made | Failure:
    source = (job.source + _TELL_OVERFLOWS).encode()
    compiler = typst.Compiler(source, root=root, font_paths=fonts, sys_inputs=inputs)
    try:
        made, warnings = compiler.compile_with_warnings(
            format="png" if job.ppi else "pdf", ppi=job.ppi
        )
    except typst.TypstError as trouble:
        return Failure(trouble.message, trouble.hints, trouble.diagnostic)
    assert made is not None
    told = (re.search(r"overflow (\d{1,9})$", warning.message) for warning in warnings)
    overflows = [int(found[1]) for found in told if found]
    letters = sorted(c for c in set(job.source) - set(_ALWAYS_THERE) if c > _LAST_LATIN_LETTER)
    missing = list(_missing(typst.Compiler(root=root, font_paths=fonts), letters))
    return Made([made] if isinstance(made, bytes) else made, overflows, missing)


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
