"""Reads a page of the manual, and does what it tells its reader to do, in the current folder.

What follows the language on a fence is not shown to readers:

    title="market/game.rules"   The block is that file. With `continued` it is added to it, and a
                                `diff` edits it.
    of="cathood"                The rules are a variant of that game, or go into one.
    from="games/pig/game.rules" Each line is quoted from that file.
    fails                       The commands find faults, and so end with status 1.

Other rules must be a whole game or variant that plays, or a fragment that parses. In an `sh`
block each call of rulespec is run, unless it has a PLACEHOLDER, and a playtest is cut to ten games.
In a `text` block a call follows `$ `, is run in full, and must print the lines below it. The
Python blocks of a page are one program.
"""

import contextlib
import io
import json
import re
import shlex
import shutil
import sys
import textwrap
import tomllib
from pathlib import Path
from unittest import mock

import attrs
import jinja2
import typer

from rulespec import catalog, cli
from rulespec.checks.review import review
from rulespec.game import Rulebase
from rulespec_compiler.diagnostics import RulesError, Severity
from rulespec_compiler.syntax import parse_text

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = typer.main.get_command(cli.app)

PLAIN = ("rules", "sh", "text", "python", "diff", "csv", "lua")
PARSERS = {"json": json.loads, "toml": tomllib.loads, "jinja": jinja2.Environment().parse}
_FENCE = re.compile(r"^( *)```(\w*)([^\n]*)\n(.*?)^ *```", re.M | re.S)
_PLACEHOLDER = re.compile(r"\b[A-Z]{3,}\b")


@attrs.frozen
class Block:
    where: str
    language: str
    marks: dict[str, str]
    text: str

    def calls(self):
        """The words of each call of rulespec, with the lines that it is shown to print."""
        start = {"sh": "", "text": r"\$ "}.get(self.language)
        found = rf"^{start}rulespec (.*)\n((?:(?!\$ ).*\n)*)" if start else r"^rulespec (.*)()"
        for line, shown in re.findall(found, self.text, re.M) if start is not None else ():
            yield shlex.split(line, comments=True), shown.splitlines()


def blocks(page):
    text = page.read_text("utf-8")
    for found in _FENCE.finditer(text):
        margin, language, marks, body = found.groups()
        line = text.count("\n", 0, found.start()) + 1
        marks = dict(mark.partition("=")[::2] for mark in shlex.split(marks))
        yield Block(f"{page.name}:{line}", language, marks, re.sub(f"(?m)^{margin}", "", body))


def mentions(page):
    """The words of each call of rulespec in the running text."""
    prose = _FENCE.sub("", page.read_text("utf-8"))
    return [call.split() for call in re.findall(r"`rulespec\s([^`]+)`", prose)]


def unknown_words(words):
    """The command and the flags that rulespec does not have."""
    command = COMMANDS if words[0].startswith("-") else COMMANDS.commands.get(words[0])
    if command is None:
        return words[:1]
    known = {"--help", *(flag for one in command.params for flag in one.opts + one.secondary_opts)}
    flags = re.findall(r"(?<![\w-])--?[a-z][\w-]*", " ".join(words))
    return [flag for flag in flags if flag not in known]


def check_rules(block):
    """Raises `RulesError` or fails, unless the rules are sound."""
    text, marks = block.text, block.marks
    if "from" in marks:
        source = _squeezed((ROOT / marks["from"]).read_text("utf-8"))
        assert [line for line in text.splitlines() if _squeezed(line) not in source] == []
        return
    base = marks.get("of", "game.rules")
    _provide(base)
    forms = _forms(text, base)
    parsed = [form for form in forms if _parses(form)]
    if not parsed:
        parse_text(forms[0], block.where)
    variant = re.search(r'^variant ".*" of "(.*)"', parsed[0], re.M)
    if not variant or "of" in marks or catalog.bundled(variant[1]):
        Path("block.rules").write_text(parsed[0], "utf-8")
        rules = Rulebase("block.rules")
        games = 0 if variant else 20
        result = review(
            rules,
            rules.player_counts[0] if variant else None,
            games=games,
            engine="interpreter",
            effort=0,
            examples=not variant,
            static=False,
        )
        found = [one.diagnostic for one in result.findings]
        if errors := [one for one in found if one.severity is Severity.ERROR]:
            raise RulesError(*errors)


def _forms(text, base):
    """A fragment is declarations, or changes, or the lines of a rule."""
    if re.search(r'^(game|variant) "', text, re.M):
        return [text.replace('of "game.rules"', f'of "{base}"')]
    heading, inner = f'variant "Block" of "{base}":\n  > A test.\n', textwrap.indent(text, "  ")
    first = heading + (inner if re.match(r"(add|remove|replace|set) ", text) else text)
    return [first, f"{heading}rule block:\n{inner}"]


def _parses(text):
    with contextlib.suppress(RulesError):
        return parse_text(text, "block.rules")


def _squeezed(text):
    return re.sub(r"\s+", "", text)


def follow(page):
    names = {"__name__": "manual"}
    for block in blocks(page):
        if "title" in block.marks:
            _write(block)
        elif block.language == "python":
            exec(compile(block.text, block.where, "exec"), names)
        for words, shown in block.calls():
            if not any(map(_PLACEHOLDER.search, words)):
                status, said = run(words if shown else briefly(words))
                assert status == ("fails" in block.marks), f"{block.where}: {words}\n{said}"
                missing = [line for line in shown if _loosely(line) not in _loosely(said)]
                assert not missing, f"{block.where}: {words} prints\n{said}"


def briefly(words):
    """A playtest with a few games in place of thousands, unless their result decides the status."""
    is_trial = words[0] in ("playtest", "compare", "sweep") and "--fail-on" not in words
    return words + ["--games", "10", "--extra-games", "2"] * is_trial


def _loosely(text):
    """Line numbers are left out, so that an edit elsewhere in a game outdates no page."""
    return _squeezed(re.sub(r"(?m)[\w/.-]+\.rules:\d+:\d+|^ *\d+ \||^ *\.\.\.$", "", text))


def _write(block):
    path = Path(block.marks["title"])
    _provide(path.parts[0])
    path.parent.mkdir(parents=True, exist_ok=True)
    text = block.text
    if block.language == "diff":
        text = path.read_text("utf-8")
        for old, new in re.findall(r"^-(.*\n)((?:\+.*\n)+)", block.text, re.M):
            assert text.count(old) == 1, f"{block.where}: {old}"
            text = text.replace(old, re.sub(r"(?m)^\+", "", new))
    elif "continued" in block.marks:
        text = path.read_text("utf-8") + text
    path.write_text(text, "utf-8")


def _provide(word):
    """A reader has a game called `my-game`, and the files of a checkout."""
    if word.partition("/")[0] == "my-game" and not Path("my-game").exists():
        assert run(["new", "my-game"])[0] == 0
    elif re.match(r"\w+/", word) and (ROOT / word).exists():
        folder = Path(word).parent
        shutil.copytree(ROOT / folder, folder, dirs_exist_ok=True)


def run(words):
    """The status and all that is printed. Nobody is at the keyboard, and a server stops at once."""
    for word in words if words[0] != "new" else ():
        _provide(word)
    words, typed = (words[:-2], Path(words[-1]).read_bytes()) if "<" in words else (words, b"")
    said = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with (
        mock.patch.multiple(sys, stdin=io.TextIOWrapper(io.BytesIO(typed), "utf-8")),
        mock.patch.multiple(sys, stdout=said, stderr=said),
        mock.patch("webbrowser.open"),
        mock.patch("uvicorn.Server.run", lambda _, sockets: sockets[0].close()),
    ):
        status = cli.run(words)
    return status, said.buffer.getvalue().decode()
