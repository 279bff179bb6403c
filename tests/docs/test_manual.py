"""The tutorials are followed step by step, and the manual's links lead somewhere.

A fenced block with a `title` is a file: written, `continued`, or edited if it is a `diff`. Each
line of an `sh` block is run, and must succeed unless the block says that it `fails`.
"""

import re
import shlex
from pathlib import Path

import pytest

from rulespec import cli
from support import mistakes

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r'^```(\w+)(?: title="(.+?)")?(?: (\w+))?\n(.*?)^```', re.M | re.S)


def blocks(page):
    return FENCE.findall((ROOT / "docs" / page).read_text(encoding="utf-8"))


def edited(text, diff):
    for old, new in re.findall(r"^-(.*\n)((?:\+.*\n)+)", diff, re.M):
        assert text.count(old) == 1
        text = text.replace(old, re.sub(r"(?m)^\+", "", new))
    return text


@pytest.mark.parametrize("page", ["first-game.md", "first-variant.md"])
def test_tutorial(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for language, title, how, text in blocks(page):
        if language == "sh":
            for line in text.splitlines():
                status = cli.run(shlex.split(line)[1:])
                assert status == (1 if how == "fails" else 0), capsys.readouterr()
            continue
        path = Path(title)
        path.parent.mkdir(exist_ok=True)
        before = path.read_text() if how or language == "diff" else ""
        path.write_text(edited(before, text) if language == "diff" else before + text)
    assert list(tmp_path.glob("*.pdf"))


def test_the_game_in_the_language_reference(tmp_path):
    (text,) = (text for language, _, _, text in blocks("language.md") if language == "rules")
    assert mistakes(text, tmp_path / "game.rules") == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    links = re.findall(r"\]\(([^)#:\s]+)[^):]*\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
