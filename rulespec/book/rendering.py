"""Fills the templates: a document in, HTML, Markdown or Typst source out.

Whatever a template prints is escaped for its format, unless a macro made it. Templates run in
Jinja's sandbox, and only the built-in ones are kept compiled on disk.
"""

from __future__ import annotations

import contextlib
import functools
import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import jinja2
import platformdirs
from jinja2.bccache import Bucket
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup, escape

from rulespec.book.theme import BUILT_IN, Theme, line_of
from rulespec.english.text import Table
from rulespec.scene.svg import Picture, ink_on, text_width, writable
from rulespec_compiler.diagnostics import RulesError, Source, error
from rulespec_compiler.syntax.decoding import decode

_MARKDOWN = re.compile(r"[\\`*_{}\[\]<>|~$&#]|^[-+=]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )")
_NUMBER = re.compile(r"[-−+]?\W?[\d,]+%?|–|\d+ × \d+")
_CELL_PADDING = 12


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


def _numeric_columns(table: Table) -> list[bool]:
    return [
        column >= table.keys and all(_NUMBER.fullmatch(str(row[column])) for row in table.rows)
        for column in range(len(table.head))
    ]


def _needs(table: Table) -> list[tuple[float, float]]:
    """For each column, the least width that breaks no word, and the width that breaks no line."""
    found = []
    for head, *cells in zip(table.head, *table.rows, strict=True):
        words = [text_width(word, bold=True) for word in str(head).split()]
        words += [text_width(word) for cell in cells for word in str(cell).split()]
        least = max(words, default=0)
        whole = [text_width(str(cell)) for cell in cells]
        whole += [text_width(str(head), bold=True)] if min(len(table.head), len(table.rows) + 2) <= 4 else []
        found.append((least + _CELL_PADDING, max(least, *whole) + _CELL_PADDING))
    return found


def _pieces(table: Table, width: float) -> Iterator[tuple[Table, list[float]]]:
    """The table with its column widths, in several parts if it is wider than the page."""
    needs, keys = _needs(table), list(range(table.keys))
    parts: list[list[int]] = [keys[:]]
    for column in range(table.keys, len(needs)):
        wanted = sum(max(needs[at][0], min(needs[at][1], 70)) for at in (*parts[-1], column))
        if wanted > width and len(parts[-1]) > table.keys:
            parts.append(keys[:])
        parts[-1].append(column)
    for columns in parts:
        least, most = (sum(needs[at][end] for at in columns) for end in (0, 1))
        share = min(1, max(0, width - least) / (most - least)) if most > least else 0
        widths = [needs[at][0] + share * (needs[at][1] - needs[at][0]) for at in columns]
        rows = tuple(tuple(row[at] for at in columns) for row in (table.head, *table.rows))
        scale = min(1, width / sum(widths))
        yield Table(rows[0], rows[1:], table.caption, table.keys), [w * scale for w in widths]


def _side_by_side(table: Table, width: float) -> list[Table]:
    """A long, narrow table as several blocks that stand side by side."""
    wide = sum(most for _, most in _needs(table))
    blocks = min(int((width + 12) // (wide + 12)), len(table.rows) // 7, 3)
    if blocks < 2:
        return [table]
    size = -(-len(table.rows) // blocks)
    starts = range(0, len(table.rows), size)
    return [Table(table.head, table.rows[at : at + size], None, table.keys) for at in starts]


def _lying(table: Table, width: float) -> Table:
    """A short lookup on its side, if that fits: two rows read better than two thin columns."""
    if table.keys != 1 or not len(table.head) <= 3 or len(table.rows) < len(table.head):
        return table
    head, *rows = zip(table.head, *table.rows, strict=True)
    turned = Table(head, tuple(rows), table.caption)
    cells = (max(text_width(str(cell), True) for cell in row) for row in (table.head, *table.rows))
    return turned if sum(wide + _CELL_PADDING for wide in cells) <= width else table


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
    environment = ImmutableSandboxedEnvironment(
        loader=_Loader(folder),
        autoescape=True,
        finalize=finalize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        cache_size=0 if folder else 50,
        bytecode_cache=None if folder else _Cache(str(cache), f"{jinja2.__version__}-%s.code"),
    )
    environment.filters.update(
        kind=lambda node: type(node).__name__,
        numeric_columns=_numeric_columns,
        pieces=_pieces,
        lying=_lying,
        side_by_side=_side_by_side,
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
