"""Every change to a game that alters its play alters its rulebook."""

import random
from collections import Counter
from itertools import islice

import pytest

from book.book_mutations import CAT_GAMES, Subject
from rulespec.english.wording import English


def drifts(subject, mutations, most=None):
    """Among the first `most` changes that still compile."""
    tried = ((mutation.what, subject.verdict(mutation)) for mutation in mutations)
    verdicts = dict(islice((pair for pair in tried if pair[1] != "refused"), most))
    print(dict(Counter(verdicts.values())))
    assert verdicts
    return [what for what, verdict in verdicts.items() if verdict == "drift"]


@pytest.mark.parametrize("name", CAT_GAMES)
def test_a_sample_of_changes_reaches_the_rulebook(name, tmp_path, monkeypatch):
    subject = Subject(name, tmp_path, monkeypatch)
    shuffled = random.Random(1).sample(subject.mutations, len(subject.mutations))
    assert drifts(subject, shuffled, 10 if name == "cat-between-us" else 3) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", CAT_GAMES)
def test_every_change_reaches_the_rulebook(name, tmp_path, monkeypatch):
    subject = Subject(name, tmp_path, monkeypatch)
    assert drifts(subject, subject.mutations) == []


def test_a_rule_that_goes_unprinted_is_caught(tmp_path, monkeypatch):
    printed = English.is_printed
    monkeypatch.setattr(English, "is_printed", lambda e, n: n.name != "nuzzle" and printed(e, n))
    subject = Subject("cat-between-us", tmp_path, monkeypatch)
    mutation = next(one for one in subject.mutations if "`add 2 to player.wins`" in one.what)
    assert subject.verdict(mutation) == "drift"


def test_like_limits_in_two_menus_are_told_apart(tmp_path, monkeypatch):
    subject = Subject("cat-opoly", tmp_path, monkeypatch)
    lifted = [one for one in subject.mutations if one.what.endswith("to `offer offer_a_trade`")]
    assert len(lifted) > 1 and {subject.verdict(one) for one in lifted} == {"told"}
