"""What the pictures of a rulebook show, read from their descriptions, and how they fit the page."""

import functools

import pytest

import rulespec
from rulespec import catalog
from rulespec.book import PAPERS, paths
from rulespec.book.document import Figure, every
from rulespec.book.edition import Edition
from rulespec.book.rulebook import rulebook
from rulespec.book.theme import Theme

A5 = PAPERS["A5"]


def figures(game):
    book = rulebook(Edition(game, Theme(), A5.width - 2 * A5.margin))
    return [node.picture for node in every(book.nodes) if isinstance(node, Figure)]


def said(fair):
    return " ".join(picture.description for picture in figures(rulespec.load(fair.folder)))


def test_after_an_example_only_what_is_new_is_shown(fair):
    fair.edit("game.rules", "  expect player_1", "  expect player_2.glory is 2\n  expect player_1")
    before, after = said(fair).partition("Before: ")[2].split("After: what is new: ")
    assert "Player 2: glory: 2" in before and "Player 1: glory: 2" in before
    assert "Player 1: glory: 4" in after and "Player 2" not in after


def test_a_truth_that_ends_is_news(fair):
    fair.edit("game.rules", "place deck", "track player.is_keen: yes or no = yes\nplace deck")
    fair.edit("game.rules", "  do prize.effect", "  set your.is_keen to no\n  do prize.effect")
    assert "keen: no" in said(fair).partition("After")[2]


def test_players_who_start_alike_are_drawn_once(fair):
    start = said(fair).partition("Before")[0]
    assert "Each player: coins: 2 coins" in start and "Player 2" not in start


def test_paths_are_drawn_as_they_are_played():
    edition = Edition(rulespec.load("cathood"), Theme(), 480)
    [figure] = paths.figures(edition, edition.rules.world.grids[0])
    step, wrapping, bouncing = figure.picture.description.removesuffix(".").split(". ")
    assert step.count("space") == 7
    assert wrapping.endswith("B2: space east of B1, space east of B4, space east of B3")
    assert bouncing.endswith("south of C1, space east of C1, space north of D1")


@pytest.mark.slow
@pytest.mark.parametrize("name", catalog.names())
def test_no_picture_is_scaled_down_even_on_the_smallest_paper(name):
    load = functools.partial(rulespec.load, name)
    for picture in figures(load(load().player_counts[-1])):
        assert picture.width <= A5.width - 2 * A5.margin + 1, picture.description
        assert picture.height <= A5.height - 1.25 * A5.margin - 65, picture.description


def test_a_table_that_the_setup_leaves_bare_is_shown_at_the_first_turn():
    page = rulespec.book.print_game(rulespec.load("cat-between-us"), "rules", "md").data.decode()
    assert "Player 1: hand: " in page.partition("can look at the first turn")[2].partition("##")[0]
