"""Fills the templates: a document in, HTML, Markdown or Typst source out.

Whatever a template prints is escaped for its format, unless a macro made it. With any template of a
user's, all run in Jinja's sandbox in a confined process; otherwise they are kept compiled on disk.
"""

from __future__ import annotations

import contextlib
import functools
import os
import re
import traceback
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup, escape

from rulespec.book import columns, fitting
from rulespec.book.theme import BUILT_IN, Theme
from rulespec.own_files import line_of
from rulespec.scene.svg import Picture, ink_on, writable
from rulespec_compiler import cache
from rulespec_compiler.diagnostics import Source, error

_SECONDS = 4
_DOCTYPE = "<!DOCTYPE html>\n"
_POLICY = (
    f'{_DOCTYPE}<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; '
    "style-src 'unsafe-inline'; img-src data:; font-src data:; form-action 'none'\">\n"
)
_MARKDOWN = re.compile(r"[\\`*_{}\[\]<>|~$&#]|^[-+=]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )")


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", re.sub(r"\s*\n\s*", " ", text))


def _typst(text: str) -> str:
    """A string literal, which Typst never reads as markup."""
    text = re.sub(r"(?<=\w)'(?=\w)|(?<=s)'(?= )|^'(?=s\b)", "’", text)
    text = re.sub(r'(?<![^\s(])"([^"]+)"(?!\w)', r"“\1”", text)
    text = columns.glued(text)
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

    def __init__(self, own: Mapping[str, Source]) -> None:
        self.own = own

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, None]:
        if template in self.own:
            return self.own[template].text, self.own[template].path, None
        name = template.removeprefix("built-in/")
        if name not in os.listdir(BUILT_IN):
            raise jinja2.TemplateNotFound(template)
        return (BUILT_IN / name).read_text(encoding="utf-8"), str(BUILT_IN / name), None


def _svg(picture: Picture) -> Markup:
    return Markup(picture.svg)


def _svg_string(picture: Picture, fitted: bool = False) -> Markup:
    svg = picture.svg if fitted else picture.natural
    return Markup('"' + svg.replace("\\", "\\\\").replace('"', '\\"') + '"')


def _environment(format_: str, own: Mapping[str, Source]) -> jinja2.Environment:
    def finalize(value: object) -> Markup:
        if isinstance(value, Markup):
            return value
        if isinstance(value, bool):
            return Markup(str(value).lower())
        if isinstance(value, int | float):
            return Markup(round(value, 2))
        return Markup(_ESCAPES[format_](writable(str(value))))

    kept = cache.home() / "templates"
    # Compiled code also depends on the options below, which Jinja's own check does not cover.
    recipe = f"{jinja2.__version__}-{zlib.crc32(Path(__file__).read_bytes()):x}"
    environment = (ImmutableSandboxedEnvironment if own else jinja2.Environment)(
        loader=_Loader(own),
        autoescape=True,
        finalize=finalize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        bytecode_cache=None if own else _Cache(str(kept), f"{recipe}-%s.code"),
    )
    environment.filters.update(
        kind=lambda node: type(node).__name__,
        numeric_columns=columns.numeric_columns,
        pieces=columns.pieces,
        lying=columns.lying,
        side_by_side=columns.side_by_side,
        version=fitting.version,
        versions=fitting.versions,
        height=fitting.height,
        ink_on=ink_on,
        svg=_svg_string if format_ == "typ" else _svg,
    )
    return environment


@functools.cache
def _built_in(format_: str) -> jinja2.Environment:
    return _environment(format_, {})


def render(name: str, format_: str, theme: Theme, values: Mapping[str, Any]) -> str:
    """`name` is the template's, without its endings. The `values` must be fit to be pickled."""
    shared = {"colours": theme.colours, "type": theme.type, "words": theme.words, **values}
    name = f"{name}.{format_}.j2"
    if theme.templates(format_):
        text = _confined(name, format_, theme, shared)
    else:
        text = _built_in(format_).get_template(name).render(shared)
    return re.sub(r"\n[ >\n]*\n", "\n\n", text).strip() + "\n" if format_ == "md" else text


def _confined(name: str, format_: str, theme: Theme, values: Mapping[str, Any]) -> str:
    from rulespec.book import confinement

    own = {file: source for file, source in theme.sources.items() if file.endswith(".j2")}
    try:
        text = confinement.run(functools.partial(_sandboxed, name, format_, own, values), _SECONDS)
    except confinement.Excess as excess:
        raise theme.excessive(format_, excess) from None
    if not isinstance(text, str):
        what, frames = text
        paths = {source.path: source for source in own.values()}
        lines = [line_of(paths[path], line) for path, line in frames if path in paths]
        at = lines[-1] if lines else line_of(theme.templates(format_)[0], 1)
        fix = f"Compare it with the built-in templates in {BUILT_IN}."
        raise error("bad-template", at, f"This template fails: {what}.", fix)
    # A browser obeys the policy only if nothing but the doctype comes before it.
    return _POLICY + text.removeprefix(_DOCTYPE) if format_ == "html" else text


def _sandboxed(
    name: str, format_: str, own: Mapping[str, Source], values: Mapping[str, Any]
) -> str | tuple[str, list[tuple[str, int]]]:
    """The text, or else what went wrong and the files and lines that led there."""
    try:
        return writable(_environment(format_, own).get_template(name).render(values))
    except MemoryError:
        raise
    except Exception as trouble:  # A template is a small program, and can fail in any way.
        frames = [(f.filename, f.lineno or 1) for f in traceback.extract_tb(trouble.__traceback__)]
        if isinstance(trouble, jinja2.TemplateSyntaxError):
            frames.append((trouble.filename or "", trouble.lineno))
        what = str(trouble)[:300].rstrip(".")
        is_absent = isinstance(trouble, jinja2.TemplateNotFound)
        return f"there is no template `{what}`" if is_absent else what, frames
