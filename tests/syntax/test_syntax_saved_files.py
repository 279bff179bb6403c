"""However an editor saves a file, the tree is the same. The parser's tables survive the disk."""

import codecs
import unicodedata
from pathlib import Path

import pytest

from rulespec_compiler import cache
from rulespec_compiler.syntax import grammar, parse_file, parse_text

SAMPLE = Path(__file__).with_name("every_construct.rules").read_text(encoding="utf-8")


def each_line(change):
    """Changes the lines that are not prose."""
    lines = SAMPLE.split("\n")
    return "\n".join(line if "> Prose" in line else change(line) for line in lines).encode()


def with_tabs(line):
    content = line.lstrip()
    return "\t" * ((len(line) - len(content)) // 2) + content


def with_curly_quotes(line):
    for mark in "“”" * 4:
        line = line.replace('"', mark, 1)
    return line


SAVED = {
    "utf-8 with a mark": SAMPLE.encode("utf-8-sig"),
    "utf-16 with a mark": SAMPLE.encode("utf-16"),
    "utf-16 big-endian with a mark": codecs.BOM_UTF16_BE + SAMPLE.encode("utf-16-be"),
    "utf-16 little-endian": SAMPLE.encode("utf-16-le"),
    "utf-16 big-endian": SAMPLE.encode("utf-16-be"),
    "utf-32": SAMPLE.encode("utf-32"),
    "windows-1252": SAMPLE.encode("cp1252"),
    "crlf": SAMPLE.replace("\n", "\r\n").encode(),
    "cr": SAMPLE.replace("\n", "\r").encode(),
    "no final newline": SAMPLE.rstrip().encode(),
    "a last comment": f"{SAMPLE}      # the end".encode(),
    "decomposed accents": unicodedata.normalize("NFD", SAMPLE).encode(),
    "no-break spaces": SAMPLE.replace(" ", "\u00a0").encode(),
    "dashes": SAMPLE.replace("-", "\u2013").encode(),
    "tabs": "\n".join(map(with_tabs, SAMPLE.split("\n"))).encode(),
    "all indented": "".join(f"    {line}\n" for line in SAMPLE.split("\n")).encode(),
    "curly quotes": each_line(with_curly_quotes),
    "comments": each_line(lambda line: f'{line} # "a (\n \t\n   # b ]'),
    "zero-width spaces": each_line(lambda line: f"\u200b{line}\u200b"),
}


@pytest.mark.parametrize("how", SAVED)
def test_the_tree_is_the_same(how, tmp_path):
    path = tmp_path / "game.rules"
    path.write_bytes(SAVED[how])
    file = parse_file(path)
    assert file.problems == ()
    assert file == parse_text(SAMPLE, "game.rules")


@pytest.mark.parametrize("name", ["猫", "кошка_2", "बिल्ली", "แมวน้ำ", "قِطّ", "Straße"])
def test_names_in_any_script(name):
    (kind,) = parse_text(f"kind K: {name}", "game.rules").lines
    assert [member.text for member in kind.members] == [name]


def test_marks_inside_prose_and_strings_are_text():
    file = parse_text('> a # "b (\nruling "“c” # d – ("  # e\n', "game.rules")
    assert [line.text for line in file.lines] == ['a # "b (', "“c” # d – ("]
    assert [comment.text for comment in file.comments] == [" e"]


def test_tabs_and_spaces_may_mix_where_the_nesting_is_clear():
    mixed = parse_text("setup:\n\tstep a:\n\t  do b\n\tdo c\nplay:\n  do d\n", "game.rules")
    plain = parse_text("setup:\n step a:\n  do b\n do c\nplay:\n do d\n", "game.rules")
    assert (mixed.problems, mixed) == ((), plain)


def test_torn_tables_are_built_again(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "home", lambda: tmp_path)
    terminals = len(grammar.load().terminals)
    (kept,) = (tmp_path / "parser").iterdir()
    kept.write_bytes(kept.read_bytes()[:500])
    assert len(grammar.load().terminals) == terminals
    assert kept.stat().st_size > 500
    written = kept.stat().st_ino
    assert len(grammar.load().terminals) == terminals
    assert [path.stat().st_ino for path in kept.parent.iterdir()] == [written]


def test_the_parser_loads_where_nothing_can_be_kept(tmp_path, monkeypatch):
    (tmp_path / "home").write_text("a file, so no folder can be made in it")
    monkeypatch.setattr(cache, "home", lambda: tmp_path / "home" / "cache")
    assert grammar.load().terminals
