"""The manual is true: its rules are sound, its commands and programs run, and its links lead on.

Every page under docs/ is covered by being there. `pages.py` says how a block is read.
"""

import importlib.util
import inspect
import re
import shlex

import pytest

from docs import pages
from docs.pages import PAGES, ROOT
from rulespec import cli

BLOCKS = [block for page in PAGES for block in pages.blocks(page)]
TUTORIALS = ("first-game.md", "first-variant.md")
EXTRAS = ("open_spiel", "pettingzoo")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def to_follow(page):
    """A page that calls rulespec may play thousands of games, so it waits for the slow suite."""
    is_costly = page.name not in TUTORIALS and any(any(b.calls()) for b in pages.blocks(page))
    code = "".join(block.text for block in pages.blocks(page) if block.language == "python")
    lacking = [name for name in EXTRAS if name in code and not importlib.util.find_spec(name)]
    marks = [pytest.mark.skipif(bool(lacking), reason=f"needs {lacking}")]
    return pytest.param(page, id=page.name, marks=marks + [pytest.mark.slow] * is_costly)


@pytest.mark.parametrize("page", list(map(to_follow, PAGES)))
def test_following_the_page(page):
    pages.follow(page)


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: block.where)
def test_block(block):
    assert block.language in (*pages.PLAIN, *pages.PARSERS), "Name its language, or write `text`."
    assert set(block.marks) <= {"title", "continued", "of", "from", "fails"}
    if block.language in pages.PARSERS:
        pages.PARSERS[block.language](block.text)
    elif block.language == "python":
        compile(block.text, block.where, "exec")
    elif block.language == "rules" and "title" not in block.marks:
        pages.check_rules(block)


@each_page
def test_commands_flags_and_make_targets_exist(page):
    calls = [words for block in pages.blocks(page) for words, _ in block.calls()]
    assert [x for words in calls + pages.mentions(page) for x in pages.unknown_words(words)] == []
    targets = re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"))
    named = re.findall(r"(?m)(?:`|^)make ([\w-]+)(?:`|$| +#)", page.read_text("utf-8"))
    assert set(named) <= set(targets)


@each_page
def test_links(page):
    for file, heading in re.findall(r"\]\(([^)#:\s]*)(?:#([^)]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert heading in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in titles]


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in readme] == []


def examples(name):
    lines = re.findall(r"(?m)^  rulespec (.*)", inspect.getdoc(cli.COMMANDS[name]))
    return list(map(shlex.split, lines))


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_help_has_examples(name):
    assert examples(name)
    for words in examples(name):
        assert (words[0], pages.unknown_words(words)) == (name, [])
    assert f"\n    rulespec {name}" in pages.run([name, "--help"])[1]
    assert f"| `{name}" in (ROOT / "docs" / "commands.md").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in cli.COMMANDS if name != "lsp"])
def test_the_examples_in_help_run(name):
    for words in examples(name):
        for record in (word for word in words if word.endswith(".json") and "-o" not in words):
            game = re.sub(r"(-saved)?\.json", "", record)
            pages.run(["play", game, "--record", record])
        status, said = pages.run(pages.briefly(words) + ["--effort", "0.1"] * (name == "check"))
        assert status == 0 or (status == 1 and "--fail-on" in words), said
