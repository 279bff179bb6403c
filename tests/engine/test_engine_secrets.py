"""Who knows what: views, logs, information and samples."""

import pytest

from engine.building import SPIES, build, cards, play, positions, texts
from rulespec.engine import PlayFault
from rulespec_compiler.graph import lower
from rulespec_compiler.semantics import check
from rulespec_compiler.syntax import parse_file


def start(seed=1):
    return build(SPIES).start(seed=seed)


def label(name):
    return name.replace("_", " ")


def told(state, seat):
    # The first line is the deck coming out of the box, in full view.
    return " ".join(state.log(seat)[1:])


def test_a_hand_is_seen_by_its_owner_alone():
    state = start()
    hand = cards(state, 0, "player_1.hand")
    assert len(hand) == 3 and all(hand)
    assert cards(state, 1, "player_1.hand") == cards(state, None, "player_1.hand") == [None] * 3
    for name in hand:
        assert label(name) in told(state, 0).lower()
        assert label(name) not in (told(state, 1) + told(state, None)).lower()


def test_a_peek_lasts_until_a_shuffle():
    state = play(start(), "peek")
    assert cards(state, 0, "deck")[-1] and not any(cards(state, 1, "deck"))
    assert not any(cards(play(state, "mix"), 0, "deck"))


def test_a_card_put_under_the_deck_stays_known():
    state = start()
    card = cards(state, 0, "player_1.hand")[0]
    play(play(state, "discard", card), "bury", card)
    assert cards(state.sample(2, seed=1), None, "deck") == [card, None, None, None]


def test_a_secret_choice_makes_onlookers_lose_track():
    state = play(play(start(), "pass"), "look", "player_3")
    hand = cards(state, 1, "player_3.hand")
    assert all(hand)
    before = len(state.log(1))
    play(state, "hide", hand[0])
    assert not any(cards(state, 1, "player_3.hand") + cards(state, 1, "player_3.stash"))
    assert label(hand[0]) not in " ".join(state.log(1)[before:]).lower()


def test_an_unseen_hand_gives_one_move_and_chance_picks_the_card():
    state = start()
    assert [text for text in texts(state) if text.startswith("Steal")] == [
        "Steal: player 2, an unseen card in player 2's hand",
        "Steal: player 3, an unseen card in player 3's hand",
    ]
    move = next(move for move in state.moves() if move.action == "steal")
    state.apply(move)
    assert all(cards(state, 0, "player_1.hand")) and not any(cards(state, 2, "player_1.hand"))
    assert "You" not in next(line for line in state.log(1) if "steal" in line)
    assert "an unseen card" in next(line for line in state.log(1) if "steal" in line)


@pytest.mark.parametrize("seed", range(6))
def test_a_sample_looks_the_same_and_owes_nothing_to_the_unseen_cards(seed):
    for state in positions(build(SPIES), seed):
        for seat in range(3):
            sample = state.sample(seat, seed=seed)
            assert sample.view(seat) == state.view(seat)
            assert sample.log(seat) == state.log(seat)
            assert sample.information(seat) == state.information(seat)
            assert sample.player == state.player
            if state.player == seat:
                assert sample.moves() == state.moves()
            assert sample.sample(seat, seed=9).memory == state.sample(seat, seed=9).memory


def test_samples_differ_in_what_is_unseen():
    state = start()
    hands = {tuple(cards(state.sample(0, seed=n), 1, "player_2.hand")) for n in range(40)}
    assert len(hands) > 20
    assert not set(cards(state, 0, "player_1.hand")) & {card for hand in hands for card in hand}


def test_choices_at_the_same_time_are_held_back_until_all_have_chosen():
    state = start()
    for _ in range(6):
        play(state, "pass")
    shown = state.view(2), state.log(2), state.information(2)
    play(state, "hide", cards(state, 0, "player_1.hand")[0])
    play(play(state, "pass"), "pass")
    assert (state.view(2), state.log(2), state.information(2)) == shown
    assert len(cards(state, 0, "player_1.stash")) == 1
    play(state, "pass")
    stashes = {len(cards(state.sample(2, seed=n), 0, "player_1.stash")) for n in range(40)}
    assert stashes == {0, 1, 2}
    play(play(state, "pass"), "pass")
    assert cards(state, 2, "player_1.stash") == [None]
    assert "hide" in told(state, 2)


def test_two_decks_of_one_kind_never_mix():
    state = build(
        """
        game "Two decks":
          players 1
        card Card: c1, c2, c3, c4, c5, c6
        place low: Card, face down
        place high: Card, face down
        place table: Card
        setup:
          move [c1, c2, c3] to low
          move [c4, c5, c6] to high
          shuffle low
          shuffle high
        play:
          ask player_1 to turn_over
        action turn_over:
          deal 1 from low to table
        winner:
          highest count(table)
        """
    ).start(seed=1)
    turned = {cards(play(state.sample(0, seed=n), "turn_over"), 0, "table")[0] for n in range(30)}
    assert turned == {"c1", "c2", "c3"}


def test_a_fault_does_not_name_an_unseen_card():
    engine = build(
        SPIES.replace("stash: Card, seen by owner", "stash: Card, seen by owner, holds 1")
    )
    state = engine.start(seed=1)
    hand = cards(state, 0, "player_1.hand")
    play(play(play(state, "hide", hand[0]), "pass"), "pass")
    with pytest.raises(PlayFault) as caught:
        play(state, "hide", hand[1])
    assert not any(label(name) in str(caught.value).lower() for name in hand)


@pytest.fixture
def copies(tmp_path):
    from rulespec.engine import Engine

    (tmp_path / "cards.csv").write_text("name,copies\nguard,3\nking,1\n")
    (tmp_path / "game.rules").write_text(
        'game "Copies":\n  players 2\n'
        'card Card from "cards.csv":\n  copies: 1 to 3\n'
        "place deck: Card, face down\nplace table: Card\n"
        "place player.hand: Card, seen by owner\n"
        "setup:\n  move each card to deck\n  shuffle deck\n"
        "  deal 1 from deck to table\n  deal 3 from deck to player_1.hand\n"
        "play:\n  take turns, among [player_1], exactly 3 times:\n    must act\n"
        "menu act:\n  offer lay\n  offer take\n"
        "action lay:\n  choose card in your.hand + table\n  move card to table\n"
        "action take:\n  move table to your.hand\n"
        "winner:\n  highest count(player.hand)\n"
    )
    return Engine(lower(check(parse_file(tmp_path / "game.rules"))))


def test_copies_are_one_outcome_and_one_move_for_each_place(copies):
    state = copies.start(chance="manual")
    assert [(str(move), str(odds)) for move, odds in state.outcomes()] == [
        ("Draw: guard", "3/4"),
        ("Draw: king", "1/4"),
    ]
    while state.is_chance:
        state.apply(state.outcomes()[0][0])
    assert sorted(texts(state)) == [
        "Lay: guard in player 1's hand",
        "Lay: guard in the table",
        "Lay: king",
        "Take",
    ]


def test_an_onlooker_cannot_tell_which_copy_left(copies):
    for seed in range(20):
        state = copies.start(seed=seed)
        if cards(state, 1, "table") == ["guard"]:
            play(play(state, "take"), "lay", "guard")
            assert cards(state, 1, "player_1.hand") == [None] * 3
            hands = {tuple(cards(state.sample(1, seed=n), 0, "player_1.hand")) for n in range(3)}
            assert hands == {("guard", "guard", "king")}


QUESTIONS = (
    SPIES.replace("  offer mix\n", "  offer guess\n  offer hint\n  offer tuck\n")
    + """
action guess:
  choose rival in others
  choose card
  ask rival to answer(card)
action answer(card):
  reveal card is in your.hand
action hint:
  choose card in your.hand
  let rank = card.rank
  reveal rank > 2
action tuck:
  choose card where card is in your.hand
  move card to your.stash
"""
)


def test_a_guess_is_public_and_does_not_tell_where_the_card_lies():
    state = build(QUESTIONS).start(seed=1)
    assert sum(move.action == "guess" for move in state.moves()) == 2 * 12
    card = cards(state, 2, "player_3.hand")[0]
    before = len(state.log(0))
    play(state, "guess", "player_2", card)
    for seed in range(5):
        assert texts(state.sample(1, seed=seed)) == [f"Answer: {label(card)}"]
    lines = play(state, "answer").log(0)[before:]
    assert all(label(card) in line for line in lines[:3]) and lines[2].endswith(": no.")
    assert not any("player 3" in line for line in lines[:3])


@pytest.mark.parametrize("action", ["hint", "tuck"])
def test_onlookers_learn_nothing_of_a_card_but_what_is_said(action):
    state, heard = build(QUESTIONS).start(seed=1), set()
    for seed in range(12):
        sample = state.sample(1, seed=seed)
        play(sample, action, cards(sample, 0, "player_1.hand")[0])
        heard.add((sample.information(1), *sample.log(1)))
    assert len(heard) == (2 if action == "hint" else 1)


def test_no_word_of_a_sample_holds_what_another_chose_at_the_same_time():
    engine = build(
        """
        game "Sealed bids":
          players 2
        track player.bid: 0 to 9 = 0
        play:
          at the same time:
            choose tens in 0 to 1
            set your.bid to tens
            choose amount in 1 to 4
            set your.bid to amount + tens
        winner:
          highest player.bid
        """
    )
    samples = []
    for amount in (1, 4):
        state = play(play(engine.start(seed=1), "tens", 0), "amount", amount)
        samples.append(play(state, "tens", 1).sample(1, seed=3))
    assert samples[0].memory == samples[1].memory
    assert play(samples[0], "amount", 2).scores[1] == 3
