"""The rulebook holds every rule once, in an order that can be read, in every format."""

import os
import re
import subprocess
import sys
from itertools import pairwise
from xml.etree import ElementTree

import pytest

import rulespec
from rulespec import catalog, cli
from rulespec.book import FORMATS, PAPERS, chapters, print_game, shown
from rulespec.book.document import Anchor, Heading, Note, every
from rulespec.book.edition import Edition
from rulespec.book.rulebook import rulebook
from rulespec.book.theme import Theme
from rulespec.english.text import Listing, Paragraph, Ruling

AWKWARD = "<b>#1 *cat* $5 {{x}}"
QUICK = ("cat-between-us", "cathood", "cat-therapy/adoption", "cat-opoly", "hearts")
EVERY_GAME = [
    pytest.param(name, marks=() if name in QUICK else pytest.mark.slow) for name in catalog.names()
]


def told(nodes):
    """Each sentence and ruling outside tables."""
    for node in every(nodes):
        if isinstance(node, Paragraph):
            yield from map(str, node.sentences)
        elif isinstance(node, Ruling | Note):
            yield node.text


@pytest.mark.parametrize("name", EVERY_GAME)
def test_every_passage_is_printed_once(name):
    edition = Edition(rulespec.load(name), Theme(), 480)
    placed = [named for chapter in chapters.arrange(edition) for named in chapter.items]
    speaking = [named for named, passage in edition.passages.items() if passage.blocks]
    assert [named for named in speaking if placed.count(named) != 1] == []
    book = rulebook(edition, played=False)
    printed = list(told(book.nodes))
    written = [line for named in speaking for line in told(edition.passages[named].blocks)]
    set_apart = list(told([*edition.english.program_limits(), *edition.english.conventions()]))
    for line in set(written):
        # Rulings at the back of the book run on, after their subject.
        found = printed.count(line) or sum(f". {line}" in other for other in printed)
        assert found == (written + set_apart).count(line), line
    keyed = (node for node in every(book.nodes) if isinstance(node, Anchor | Heading | Note))
    keys = [node.key for node in keyed if node.key]
    assert len(keys) == len(set(keys))


@pytest.mark.slow
@pytest.mark.parametrize("name", catalog.names())
def test_every_game_prints_every_part_without_a_warning(name):
    game = rulespec.load(name)
    for part in ("rules", "aid", "cards", "changes")[: 4 if "/" in name else 3]:
        for format_ in FORMATS:
            assert print_game(game, part, format_).warnings == ()


def test_the_book_runs_in_a_publishers_order(fair):
    text = fair.print().data.decode()
    assert re.findall(r"(?m)^## (.*)", text) == [
        *("Goal", "Components", "Setup", "Playing the game", "End of the game"),
        *("How to read these rules", "Examples", "A sample round", "Rulings"),
        *("Appendix: the components in full", "Glossary", "Summary"),
    ]
    assert "2–3 players · 5 minutes · Ages 7 and up" in text
    assert "Designed by Ann" in text
    assert "| Purse size | 2 | 1 |" in text.replace("**", "")
    assert "unofficial" not in text.lower()


def test_a_term_follows_the_first_rule_that_uses_it(fair):
    text = fair.read()
    assert text.index("Winning") < text.index("A player's glory is") < text.index("Examples")


def test_a_ruling_after_the_last_step_is_not_under_it():
    edition = Edition(rulespec.load("cathood"), Theme(), 480)
    *_, steps, last = edition.passages[edition.rules.routines["fight"]].blocks[:3]
    assert isinstance(last, Ruling)
    assert not isinstance(steps, Listing) or not isinstance(steps.items[-1][-1], Ruling)


def test_the_setup_table_counts_the_cards_that_each_count_keeps():
    text = print_game(rulespec.load("cat-between-us"), "rules", "md").data.decode()
    assert "| Lures in play | 42 | 42 | 42 | 35 | 42 |" in text


@pytest.mark.parametrize("format_", FORMATS)
@pytest.mark.parametrize("part", ["rules", "cards"])
def test_names_print_as_typed(fair, part, format_):
    for old, new in (("Bear", AWKWARD), ("Kite", "Γάτα Żółć"), ("Drum", r"a\b|[c] _d_ `e` @f")):
        fair.edit("prizes.csv", old, new)
    printed = fair.read(part, format_)
    assert AWKWARD in printed and "Γάτα Żółć" in printed and r"a\b|[c] _d_ `e` @f" in printed


def test_the_html_stands_alone_and_can_be_read_aloud(fair):
    fair.edit("prizes.csv", "Bear", AWKWARD)
    page = fair.print(format_="html").data.decode()
    assert "<b>" not in page and not re.search(r"<(script|link)|src=|url\(", page)
    assert set(re.findall(r'href="#([^"]*)"', page)) <= set(re.findall(r' id="([^"]*)"', page))
    levels = [int(level) for level in re.findall(r"<h(\d)", page)]
    assert levels.count(1) == 1 and all(b <= a + 1 for a, b in pairwise(levels))
    pictures = [ElementTree.fromstring(svg) for svg in re.findall(r"<svg.*?</svg>", page)]
    assert len(pictures) >= 3 and all(picture.get("aria-label") for picture in pictures)
    assert "Before: " in page and '<th scope="col"' in page


@pytest.mark.parametrize("paper", PAPERS)
def test_a_pdf_has_its_paper_no_small_type_and_one_page_of_summary(fair, paper):
    pages, sizes = fair.pages("rules", paper=paper), set()

    def note(text, matrix, inner, _, size):
        if text.strip():
            sizes.add(round(size * max(map(abs, matrix[:2])) * max(map(abs, inner[:2])), 1))

    texts = [page.extract_text(visitor_text=note) for page in pages]
    assert {round(page.mediabox.width) for page in pages} == {round(PAPERS[paper].width)}
    assert min(sizes) >= 11
    assert texts[-1].startswith("Summary")


def test_the_glossary_gives_the_page_that_explains_a_term(fair):
    texts = [" ".join(page.extract_text().split()) for page in fair.pages("rules")]
    number = re.search(r"Glory ?\. .*?[. ]{6,}\W*(\d+)", " ".join(texts))[1]
    assert "glory is" in texts[int(number) - 1]


def test_a_letter_that_no_font_has_is_reported_where_it_stands(fair):
    fair.edit("prizes.csv", "Kite", "Γάτα Кот 猫")
    [found] = fair.print(format_="pdf").warnings
    assert (found.code, found.span.line, found.span.text) == ("missing-letter", 3, "猫")


def test_a_failing_example_is_reported_and_left_out(fair):
    fair.edit("game.rules", "glory is 4", "glory is 5")
    for _ in range(2):
        assert [found.code for found in fair.print().warnings] == ["example-failed"]
    assert "A prize and its tip" not in fair.read()


def test_what_was_played_is_kept_until_a_source_changes(fair, monkeypatch):
    first, plays, play = fair.print().data, [], shown._occasions
    monkeypatch.setattr(shown, "_occasions", lambda edition: plays.append(1) or play(edition))
    assert fair.print().data == first and not plays
    fair.edit("prizes.csv", "Bear", "Teddy")
    assert "Bear" not in fair.read() and plays


def test_another_process_prints_the_same_bytes(fair, monkeypatch):
    script = (
        "import sys, rulespec, rulespec.book as b; g = rulespec.load(sys.argv[1])\n"
        "for f in b.FORMATS: sys.stdout.buffer.write(b.print_game(g, 'rules', f).data)"
    )
    monkeypatch.undo()
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    call = [sys.executable, "-c", script, fair.folder / "game.rules"]
    other = subprocess.run(call, env=environment, capture_output=True, check=True).stdout
    # Nothing can be kept in a file, so this process works it all out again.
    monkeypatch.setenv("XDG_CACHE_HOME", str(fair.write("not-a-folder", "")))
    assert other == b"".join(fair.print(format_=format_).data for format_ in FORMATS)


@pytest.mark.parametrize(
    "wrong",
    [("-o", "x.docx"), ("-o", "x.pdf", "--paper", "A3"), ("-o", "x.md", "--part", "changes")],
)
def test_a_wrong_call_writes_nothing(fair, tmp_path, monkeypatch, wrong):
    monkeypatch.chdir(tmp_path)
    assert cli.run(["book", str(fair.folder), *wrong]) == 2
    assert not list(tmp_path.glob("x.*"))


def test_the_command_keeps_the_old_file_if_the_rules_are_at_fault(fair):
    out = fair.folder / "out" / "rules.HTML"
    assert cli.run(["book", str(fair.folder), "-o", str(out), "--paper", "letter"]) == 0
    before = out.read_bytes()
    fair.edit("game.rules", "shuffle deck", "shuffle dack")
    assert cli.run(["book", str(fair.folder), "-o", str(out)]) == 1
    assert out.read_bytes() == before


def test_a_variant_for_fewer_counts_tabulates_only_its_own(fair):
    fair.write("three.rules", 'variant "Three" of "game.rules":\n  set players to 3\n')
    assert "| Purse size | 1 |\n" in fair.print(file="three.rules").data.decode().replace("**", "")


def test_an_example_says_what_is_declined_and_why_the_game_is_over(fair):
    rules = (fair.folder / "game.rules").read_text()
    rules = rules.replace("    must draw\n", "    may beg\n    may draw\n")
    rules += """
action beg:
  do tip
ending tipped_out: count(player_1.coins) is 3
example "No, no, yes":
  do drawing
  play pass, by player_1
  play pass, by player_1
  given player_1.coins is 2
  ask player_1 to beg
  expect ending is tipped_out
"""
    fair.write("game.rules", rules)
    text = fair.read()
    assert "Player 1 declines to beg. Player 1 declines to draw." in text
    assert "the game is over (because player 1 has exactly 3 coins)" in text
