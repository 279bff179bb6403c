"""Plurals, articles, verbs and lists."""

import pytest

from rulespec.english import grammar, marks
from rulespec.english.text import Run


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("lure", "lures"),
        ("die", "dice"),
        ("mouse", "mice"),
        ("house", "houses"),
        ("cat house", "cat houses"),
        ("toy", "toys"),
        ("fishery", "fisheries"),
        ("box", "boxes"),
        ("bonus", "bonuses"),
        ("miss", "misses"),
        ("cookie", "cookies"),
        ("shelf", "shelves"),
        ("go", "goes"),
        ("event in force", "events in force"),
        ("house placed", "houses placed"),
    ],
)
def test_plural_and_back(one, many):
    assert (grammar.plural(one), grammar.singular(many)) == (many, one)
    assert grammar.is_plural(many) and not grammar.is_plural(one)


@pytest.mark.parametrize("noun", ["food", "litter", "sheep", "γάτα"])
def test_some_nouns_never_change(noun):
    assert grammar.counted(3, noun) == f"3 {noun}"


@pytest.mark.parametrize(
    "words",
    ["a lure", "an event", "an hour", "a unit", "an 8", "a 1", "an R01", "a T04", "food", "dice"],
)
def test_articles(words):
    assert grammar.a(words.removeprefix("a ").removeprefix("an ")) == words


@pytest.mark.parametrize(
    ("predicate", "opposite"),
    [
        ("is in Water", "is not in Water"),
        ("has folded", "has not folded"),
        ("has a full set", "does not have a full set"),
        ("threw doubles", "did not throw doubles"),
        ("sits out", "does not sit out"),
        ("can move", "cannot move"),
        ("is not full", "is full"),
        ("frobnicates", None),
    ],
)
def test_negation(predicate, opposite):
    assert grammar.negated(predicate) == opposite


@pytest.mark.parametrize(
    ("plain", "third"), [("have", "has"), ("go", "goes"), ("try", "tries"), ("pass", "passes")]
)
def test_verbs_agree(plain, third):
    assert (grammar.for_one(plain), grammar.for_many(third)) == (third, plain)


def test_lists_keep_their_items_apart():
    assert grammar.listed(["a", "b", "c"], "or") == "a, b or c"
    assert grammar.listed(["a and b", "c"]) == "a and b, and c"
    assert grammar.listed(["a, b", "c", "d"]) == "a, b; c; and d"


def test_the_innermost_style_wins():
    text = marks.capital(marks.reference(f"buy {marks.term('it', 'inner')}", "outer") + "!")
    assert marks.runs(text) == (
        Run("Buy ", "reference", "outer"),
        Run("it", "term", "inner"),
        Run("!"),
    )
