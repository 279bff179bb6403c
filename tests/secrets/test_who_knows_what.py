"""Exactly who knows what, in views, moves, logs, information and samples.

Most tests play one game twice with different hidden cards, and ask which seats can tell.
"""

import functools
from pathlib import Path

import pytest

import rulespec

ANIMALS = ["ant", "bee", "cow", "doe", "eel", "fox", "gnu", "hen", "owl", "yak"]


@functools.cache
def load(name):
    return rulespec.load(Path(__file__).with_name(f"{name}.rules"))


def played(name, *steps):
    """A step is the name of the card that chance gives, or a move's action and values."""
    state = load(name).start(seed=0, chance="manual")
    for step in steps:
        if isinstance(step, str):
            state.apply(next(one for one, _ in state.outcomes() if step in one.values.values()))
        else:
            state.apply(state.move(*step))
    return state


def seats(state):
    return range(state.view(None)["players"])


def cards(state, seat, place):
    return state.view(seat)["places"][place]["cards"]


def moves(state, seat):
    return [(str(move), move.values) for move in state.moves()] if state.player == seat else []


def who_can_tell(one, other):
    """The seats whose information differs. Nothing else may differ for any other seat."""
    telling = {seat for seat in seats(one) if one.information(seat) != other.information(seat)}
    for seat in set(seats(one)) - telling:
        assert one.view(seat) == other.view(seat)
        assert one.log(seat) == other.log(seat)
        assert moves(one, seat) == moves(other, seat)
        for seed in range(3):
            assert one.sample(seat, seed).memory == other.sample(seat, seed).memory
    for seat in telling:
        assert one.log(seat) != other.log(seat)
    if len(telling) < len(seats(one)):
        assert (one.view(None), one.log(None)) == (other.view(None), other.log(None))
    return telling


def guesses(state, seat, place, seen_by):
    """All that a seat's samples put in a place, as read by a seat that sees it."""
    samples = [state.sample(seat, seed) for seed in range(80)]
    assert all(sample.view(seat) == state.view(seat) for sample in samples)
    assert all(moves(sample, seat) == moves(state, seat) for sample in samples)
    return {card for sample in samples for card in cards(sample, seen_by, place)}


class TestPeeking:
    def test_a_dealt_card_is_known_to_its_owner_alone(self):
        one, other = (played("peek", "ace", card, "queen") for card in ("king", "ten"))
        assert who_can_tell(one, other) == {1}
        assert guesses(one, 0, "player_2.hand", 1) == {"king", "queen", "jack", "ten"}

    def test_a_peek_tells_the_peeker_alone(self):
        peek = ("peek_at_a_hand", "player_2")
        one, other = (played("peek", "ace", card, "queen", peek) for card in ("king", "ten"))
        assert who_can_tell(one, other) == {0, 1}
        seen = [cards(one, seat, "player_2.hand") for seat in (0, 1, 2, None)]
        assert seen == [["king"], ["king"], [None], [None]]
        assert guesses(one, 0, "player_2.hand", 1) == {"king"}
        assert guesses(one, 0, "player_3.hand", 2) == {"queen", "jack", "ten"}
        assert guesses(one, 2, "player_2.hand", 1) == {"ace", "king", "jack", "ten"}

    def test_everyone_sees_whose_hand_was_peeked_at(self):
        deal = ("ace", "king", "queen")
        games = (played("peek", *deal, ("peek_at_a_hand", f"player_{n}")) for n in (2, 3))
        assert who_can_tell(*games) == {0, 1, 2}

    def test_the_top_card_is_known_until_a_shuffle(self):
        steps = ("ace", "king", "queen", ("peek_at_the_deck",))
        one, other = (played("peek", *steps, card) for card in ("jack", "ten"))
        assert who_can_tell(one, other) == {0}
        assert [cards(one, seat, "deck") for seat in (0, 1)] == [[None, "jack"], [None, None]]
        one.apply(one.move("shuffle_the_deck"))
        assert cards(one, 0, "deck") == [None, None]

    def test_a_second_peek_finds_the_same_card(self):
        peek = ("peek_at_the_deck",)
        state = played("peek", "ace", "king", "queen", peek, "ten", peek)
        assert [cards(state, seat, "deck")[-1] for seat in range(3)] == ["ten", "ten", None]


class TestSwapping:
    DEAL = tuple(ANIMALS[:6])
    SWAP = ("swap_hands", "player_2")

    def test_both_know_both_hands_and_the_third_neither(self):
        one, other = (played("swap", card, *self.DEAL[1:], self.SWAP) for card in ("ant", "gnu"))
        assert who_can_tell(one, other) == {0, 1}
        for seat in (0, 1):
            assert cards(one, seat, "player_1.hand") == ["cow", "doe"]
            assert cards(one, seat, "player_2.hand") == ["ant", "bee"]
        assert cards(one, 2, "player_1.hand") == cards(one, 2, "player_2.hand") == [None, None]
        assert guesses(one, 0, "player_2.hand", 1) == {"ant", "bee"}
        assert guesses(one, 2, "player_2.hand", 1) == {"ant", "bee", "cow", "doe", "gnu"}

    def test_a_secret_choice_hides_which_known_card_is_where(self):
        one, other = (
            played("swap", *self.DEAL, self.SWAP, ("stash_a_card", card)) for card in ("ant", "bee")
        )
        assert who_can_tell(one, other) == {1}
        assert cards(one, 0, "player_2.hand") == cards(one, 0, "player_2.stash") == [None]

    def test_a_stolen_card_is_known_to_the_thief_and_the_victim(self):
        steal = ("steal_a_card", "player_2")
        one, other = (played("swap", *self.DEAL, steal, card) for card in ("cow", "doe"))
        assert who_can_tell(one, other) == {0, 1}
        assert cards(one, 1, "player_1.hand") == ["cow", None, None]
        assert cards(one, 0, "player_2.hand") == [None]


class TestDrafting:
    DEAL = tuple(ANIMALS[:9])

    def picked(self, *names):
        return played("draft", *self.DEAL, *(("pick_a_card", name) for name in names))

    def test_nobody_learns_a_pick_while_others_are_picking(self):
        assert who_can_tell(self.picked("ant"), self.picked("bee")) == {0}
        assert who_can_tell(self.picked("ant", "doe"), self.picked("ant", "eel")) == {1}
        assert cards(self.picked("ant"), 1, "player_1.picks") == []

    def test_the_hand_that_is_passed_tells_only_its_receiver(self):
        one, other = (self.picked(card, "doe", "gnu") for card in ("ant", "bee"))
        assert who_can_tell(one, other) == {0, 1}
        seen = [cards(one, seat, "player_2.hand") for seat in range(3)]
        assert seen == [["bee", "cow"], ["bee", "cow"], [None, None]]
        assert guesses(one, 0, "player_2.hand", 1) == {"bee", "cow"}
        assert guesses(one, 1, "player_1.picks", 0) == {"ant", "gnu", "hen", "owl", "yak"}

    def test_a_passer_cannot_tell_what_is_picked_from_the_hand(self):
        first_round = ("ant", "doe", "gnu")
        one, other = (self.picked(*first_round, "hen", card, "eel") for card in ("bee", "cow"))
        assert who_can_tell(one, other) == {1, 2}
        assert cards(one, 0, "player_3.hand") == [None]


class TestAHandThatOnlyOthersSee:
    THEIRS = ("blue_1", "blue_2")

    def test_the_owner_alone_cannot_tell(self):
        one, other = (played("hints", card, "blue_3", *self.THEIRS) for card in ("red_1", "red_2"))
        assert who_can_tell(one, other) == {1}
        seen = [cards(one, seat, "player_1.hand") for seat in (0, 1, None)]
        assert seen == [[None, None], ["red_1", "blue_3"], [None, None]]
        assert guesses(one, 0, "player_1.hand", 1) == {"red_1", "red_2", "red_3", "blue_3"}

    @pytest.mark.parametrize(("position", "card"), [(0, "red_2"), (1, "red_1")])
    def test_a_card_is_played_by_position_and_then_seen(self, position, card):
        state = played("hints", "red_2", "red_1", *self.THEIRS)
        assert "red" not in str(moves(state, 0)[:2]).lower()
        state.apply(state.moves()[position])
        assert cards(state, 0, "played_cards") == [card]

    def test_a_hint_tells_its_facts_and_no_more(self):
        def hinted(*hand):
            return played("hints", *self.THEIRS, *hand, ("hint_a_colour", "red"))

        assert who_can_tell(hinted("red_1", "blue_3"), hinted("red_2", "blue_3")) == {0}
        assert who_can_tell(hinted("red_1", "blue_3"), hinted("blue_3", "red_1")) == {0, 1}


class TestABoardOfNinetyCells:
    DEAL = ("ruby", "opal", "jade")

    def test_a_card_under_the_last_cell_is_shown_to_the_digger_alone(self):
        dig = ("dig", "cell_10_9")
        one, other = (played("wide-board", "ruby", "opal", card, dig) for card in ("jade", "onyx"))
        assert who_can_tell(one, other) == {0}
        assert [cards(one, seat, "cell_10_9.cache") for seat in (0, 1)] == [["jade"], [None]]
        assert one.view(1)["grids"]["board"][8][9] == "player_1_peg"
        assert len(one.moves()) == 89

    def test_nobody_knows_a_card_that_was_not_dug_up(self):
        one, other = (played("wide-board", "ruby", "opal", card) for card in ("jade", "onyx"))
        assert who_can_tell(one, other) == set()

    @pytest.mark.parametrize(
        ("cells", "is_a_line"),
        [
            ("2_7 3_7 4_7 5_7 6_7", True),
            ("4_5 4_6 4_7 4_8 4_9", True),
            ("6_5 7_6 8_7 9_8 10_9", True),
            ("7_5 6_6 5_7 4_8 3_9", True),
            ("8_7 9_7 10_7 1_8 2_8", False),
            ("8_4 9_5 10_6 1_8 2_9", False),
        ],
    )
    def test_lines_run_past_the_64th_cell_but_not_round_the_edge(self, cells, is_a_line):
        replies = ["2_1", "4_1", "6_1", "8_1"]
        order = [cell for pair in zip(cells.split(), replies, strict=False) for cell in pair]
        digs = [("dig", f"cell_{cell}") for cell in [*order, cells.split()[-1]]]
        state = played("wide-board", *self.DEAL, *digs)
        assert (state.is_over, state.winners) == (is_a_line, [0] if is_a_line else [])


def test_a_hand_put_in_a_pile_does_not_sort_itself_around_a_known_card():
    low, high = played("tuck", "ant"), played("tuck", "cow")
    assert cards(low, 0, "cellar") != cards(high, 0, "cellar")
    assert low.view(1) == high.view(1)
    assert low.information(1) == high.information(1)


PLOT = """\
game "Plot":
  players 2
card Card from "cards.csv":
  size: 1 to 2
  effect: rule
place deck: Card, face down
place player.hand: Card, seen by owner
setup:
  move each card to deck
  shuffle deck
  deal 1 from deck to player_1.hand
  announce weighed(0)
event weighed(weight: number)
rule hear, on weighed:
  do weigh(weight)
play:
  ask player_1 to scheme
action scheme:
  choose card in your.hand
  {opening}
  let size = card.size + count(deck)
  {line}
rule weigh(weight: number):
  case big, if weight is 2:
    do stab
  case small, if weight is 1:
    do steal
rule stab:
  shuffle deck
rule steal:
  shuffle deck
winner:
  highest count(player.hand)
"""
CASES = "case big, if {0}:\n    do stab\n  case small, if not {0}:\n    do steal"


@pytest.mark.parametrize(
    ("line", "is_named_once_shown"),
    [
        ("do card.effect", True),
        (CASES.format("card is axe"), True),
        (CASES.format("axe is in your.hand"), False),
        (CASES.format("size is 4"), False),
        ("do weigh(card.size)", False),
        ("announce weighed(card.size + 0)", False),
        (f"let found = first of (each axe in your.hand)\n  {CASES.format('found is none')}", False),
        ("for each weight in [card.size]:\n    do weigh(weight)", False),
        ("let weight = card.size + 0\n  do weigh(0)\n  do weigh(weight)", False),
    ],
)
def test_the_log_names_no_case_or_effect_of_a_hidden_card(line, is_named_once_shown, tmp_path):
    (tmp_path / "cards.csv").write_text("name,size,effect\naxe,2,stab\nbag,1,steal\ncap,1,none\n")

    def games(opening):
        (tmp_path / "game.rules").write_text(PLOT.format(opening=opening, line=line))
        for card in ("axe", "bag"):
            state = rulespec.load(tmp_path).start(seed=0, chance="manual")
            state.apply(next(one for one, _ in state.outcomes() if card in one.values.values()))
            state.apply(state.moves()[0])
            yield state

    one, other = games("do nothing")
    assert (one.log(1), one.information(1)) == (other.log(1), other.information(1))
    log = str(next(games("reveal card")).log(1))
    assert ("Stab." in log or "Big." in log) == is_named_once_shown
