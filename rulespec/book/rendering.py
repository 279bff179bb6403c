"""Fills the templates: a document in, HTML, Markdown or Typst source out.

Whatever a template prints is escaped for its format, unless a macro made it. With any template of a
user's, all run in Jinja's sandbox; otherwise they are kept compiled on disk.
"""

from __future__ import annotations

import contextlib
import functools
import re
import traceback
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2
import platformdirs
from jinja2.bccache import Bucket
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup, escape

from rulespec.book import columns
from rulespec.book.theme import BUILT_IN, Theme, line_of
from rulespec.scene.svg import Picture, ink_on, writable
from rulespec_compiler.decoding import decode
from rulespec_compiler.diagnostics import RulesError, Source, error

_MARKDOWN = re.compile(r"[\\`*_{}\[\]<>|~$&#]|^[-+=]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )")


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", re.sub(r"\s*\n\s*", " ", text))


def _typst(text: str) -> str:
    """A string literal, which Typst never reads as markup."""
    text = re.sub(r"(?<=\w)'(?=\w)|(?<=s)'(?= )", "’", text)
    text = re.sub(r'(?<![^\s(])"([^"]+)"(?!\w)', r"“\1”", text)
    return '"' + re.sub(r"\s*\n\s*", " ", text.replace("\\", "\\\\").replace('"', '\\"')) + '"'


_ESCAPES: dict[str, Callable[[str], str]] = {"html": escape, "md": _markdown, "typ": _typst}


class _Cache(jinja2.FileSystemBytecodeCache):
    """A cache that cannot be read or written only costs time."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(Exception):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True, mode=0o700)
            super().dump_bytecode(bucket)


class _Loader(jinja2.BaseLoader):
    """`built-in/NAME` is always the built-in template, so that a user's can extend it."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, None]:
        name = template.removeprefix("built-in/")
        for folder in (self.folder if name == template else None, BUILT_IN):
            path = folder and inside(folder, name)
            if path and path.is_file():
                return decode(path.read_bytes()), str(path), None
        raise jinja2.TemplateNotFound(template)


def inside(folder: Path, name: str) -> Path | None:
    """The file of this name, unless the name or a link leads out of the folder."""
    try:
        path = (folder / name).resolve()
    except (OSError, ValueError, RuntimeError):
        return None
    return path if path.is_relative_to(folder.resolve()) else None


def _svg(picture: Picture) -> Markup:
    return Markup(picture.svg)


def _svg_string(picture: Picture) -> Markup:
    return Markup('"' + picture.svg.replace("\\", "\\\\").replace('"', '\\"') + '"')


@functools.cache
def _environment(format_: str, folder: Path | None) -> jinja2.Environment:
    def finalize(value: object) -> Markup:
        if isinstance(value, Markup):
            return value
        if isinstance(value, bool):
            return Markup(str(value).lower())
        if isinstance(value, int | float):
            return Markup(round(value, 2))
        return Markup(_ESCAPES[format_](writable(str(value))))

    cache = platformdirs.user_cache_path("rulespec", appauthor=False) / "templates"
    # Compiled code also depends on the options below, which Jinja's own check does not cover.
    recipe = f"{jinja2.__version__}-{zlib.crc32(Path(__file__).read_bytes()):x}"
    environment = (ImmutableSandboxedEnvironment if folder else jinja2.Environment)(
        loader=_Loader(folder),
        autoescape=True,
        finalize=finalize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        cache_size=0 if folder else 50,
        bytecode_cache=None if folder else _Cache(str(cache), f"{recipe}-%s.code"),
    )
    environment.filters.update(
        kind=lambda node: type(node).__name__,
        numeric_columns=columns.numeric_columns,
        pieces=columns.pieces,
        lying=columns.lying,
        side_by_side=columns.side_by_side,
        ink_on=ink_on,
        svg=_svg_string if format_ == "typ" else _svg,
    )
    return environment


def render(name: str, format_: str, theme: Theme, values: Mapping[str, Any]) -> str:
    """`name` is the template's, without its endings."""
    own = theme.folder if theme.folder and any(theme.folder.glob("*.j2")) else None
    shared = {"colours": theme.colours, "type": theme.type, "words": theme.words, **values}
    try:
        text = _environment(format_, own).get_template(f"{name}.{format_}.j2").render(shared)
    except Exception as trouble:  # A template is a small program, and can fail in any way.
        if own is None:
            raise
        raise _mistake(trouble, own) from trouble
    return re.sub(r"\n(?:[ >]*\n)*\n", "\n\n", text).strip() + "\n" if format_ == "md" else text


def _mistake(trouble: Exception, folder: Path) -> RulesError:
    frames = [(f.filename, f.lineno or 1) for f in traceback.extract_tb(trouble.__traceback__)]
    if isinstance(trouble, jinja2.TemplateSyntaxError):
        frames.append((trouble.filename or "", trouble.lineno))
    own = [frame for frame in frames if Path(frame[0]).is_relative_to(folder.resolve())]
    path, line = own[-1] if own else (str(min(folder.glob("*.j2"))), 1)
    source = Source(path, decode(Path(path).read_bytes()))
    what = f"there is no template `{trouble}`"
    what = what if isinstance(trouble, jinja2.TemplateNotFound) else str(trouble).rstrip(".")
    fix = f"Compare it with the built-in templates in {BUILT_IN}."
    return error("bad-template", line_of(source, line), f"This template fails: {what}.", fix)
