"""The Python interface: moves, chance, copies, undo and faults."""

import json
import pickle
from fractions import Fraction

import pytest

from engine.building import AUCTION, KUHN, SPIES, build, finished, play, positions, texts
from rulespec.engine import Engine, IllegalMove, PlayFault, records
from rulespec.engine.dice import Dice
from rulespec_compiler.diagnostics import UsageError


def test_dice_are_splitmix64():
    dice = Dice(0)
    assert [dice.below(2**64) for _ in range(2)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]
    skipped = Dice(0)
    skipped.skip(2)
    assert skipped.state == dice.state


def test_kuhn_poker_has_30_histories_and_12_information_states():
    ends, information = [], set()

    def explore(state, odds):
        if state.is_over:
            ends.append(odds)
        elif not state.is_chance:
            information.add(state.information(state.player))
        for move, chance in state.outcomes() or [(move, 1) for move in state.moves()]:
            child = state.copy()
            child.apply(move)
            explore(child, odds * chance)

    explore(build(KUHN).start(chance="manual"), Fraction(1))
    assert ends == [Fraction(1, 6)] * 30
    assert len(information) == 12


def test_the_same_seed_gives_the_same_game_and_another_seed_another():
    engine = build(SPIES)
    assert finished(engine, 1).memory == finished(engine, 1).memory != finished(engine, 2).memory


def test_moves_read_differently_and_can_be_asked_for_by_their_values():
    for state in positions(build(SPIES), 3):
        moves = state.moves()
        assert len(set(moves)) == len(set(map(str, moves))) == len(moves)
        for move in moves:
            values = json.loads(json.dumps(move.values))
            assert state.move(move.action, *values.values()) == move


def test_a_copy_goes_its_own_way():
    state = build(SPIES).start(seed=1)
    other, before = state.copy(), state.view(0)
    other.apply(state.moves()[0])
    assert state.view(0) == before != other.view(0)
    assert (state.decisions, other.decisions) == (0, 1)


def test_bots_get_the_suggestions_and_a_person_any_bid():
    state = build(AUCTION).start(seed=1)
    assert texts(state) == ["Bid: 1", "Bid: 10", "Pass"]
    assert state.choices()[0].ranges == {"amount": (1, 10**12)}
    assert play(state, "bid", 987_654_321_000).view(None)["tracks"]["top_bid"] == 987_654_321_000


def test_every_move_is_offered_when_no_suggestion_is_legal():
    text = AUCTION.replace("to 1_000_000_000_000,", "to 11,").replace("not 13", "in [2, 3]")
    assert texts(build(text).start(seed=1)) == ["Bid: 2", "Bid: 3", "Pass"]


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (("bid", 13), "not_unlucky"),
        (("bid", 0), "amount"),
        (("bid", "much"), None),
        (("bid",), None),
        (("fly",), None),
    ],
)
def test_an_illegal_move_says_why(call, reason):
    with pytest.raises(IllegalMove) as refusal:
        build(AUCTION).start(seed=1).move(*call)
    assert (refusal.value.reason and refusal.value.reason.name) == reason
    assert str(refusal.value)[0].isupper() or str(refusal.value)[0] == "`"


def test_a_move_that_is_no_longer_legal_changes_nothing():
    state = build(AUCTION).start(seed=1)
    move = state.moves()[0]
    state.apply(move)
    before = state.memory[:]
    with pytest.raises(IllegalMove):
        state.apply(move)
    assert (state.memory, state.decisions) == (before, 1)


def test_undo_takes_back_the_dice_too():
    state = build(AUCTION).start(seed=5)
    assert not state.undo()
    start, log = state.memory, state.log(0)
    after = play(state, "pass").memory
    assert state.log(0) != log
    assert state.undo()
    assert (state.memory, state.decisions, state.log(0)) == (start, 0, log)
    assert play(state, "pass").memory == after


def test_outcomes_have_exact_odds_and_only_fit_their_event():
    state = play(build(AUCTION).start(chance="manual"), "pass")
    outcomes = state.outcomes()
    assert (state.player, state.moves()) == (None, [])
    assert [odds for _, odds in outcomes] == [Fraction(1, 6)] * 6
    state.apply(outcomes[3][0])
    assert state.view(0)["tracks"]["player_1.luck"] == 4
    with pytest.raises(IllegalMove):
        state.apply(outcomes[0][0])


def test_a_wrong_seat_or_kind_of_chance_is_a_usage_error():
    with pytest.raises(UsageError):
        build(KUHN).start(seed=1).view(2)
    with pytest.raises(UsageError):
        build(KUHN).start(chance="sometimes")


def test_a_fault_has_its_line_and_the_record_that_leads_to_it():
    engine = build(AUCTION.replace("0 to 99", "0 to 6").replace("exactly 4", "exactly 20"))
    state = engine.start(seed=2)
    with pytest.raises(PlayFault) as caught:
        while True:
            before = state.memory
            play(state, "pass")
    fault = pickle.loads(pickle.dumps(caught.value))
    assert state.memory == before
    assert "luck" in fault.diagnostics[0].span.text
    with pytest.raises(PlayFault) as again:
        records.replay(engine, records.Record("g", (), {}, 2, fault.seed, "", fault.steps))
    assert str(again.value) == str(fault)


def test_an_endless_loop_is_a_fault():
    with pytest.raises(PlayFault):
        build(
            """
            game "Forever":
              players 1
            track n: 0 to 1 = 0
            play:
              repeat:
                set n to 1 - n
            winner:
              highest n
            """
        ).start(seed=1)


def test_claims_count_only_when_checking():
    claims = 'always "Low": top_bid < 50\nsometimes "Ten": top_bid is 10\n'
    engine = build(AUCTION + claims)
    assert not play(play(engine.start(seed=1), "bid", 10), "bid", 50).witnessed
    state = play(engine.start(seed=1, checking=True), "bid", 10)
    assert [claim.name for claim in state.witnessed] == ["Ten"]
    with pytest.raises(PlayFault, match="Low"):
        play(state, "bid", 50)


def test_rules_that_nest_deeper_than_python_allows():
    cases = "".join(f"  case c{n}, if n is {n}: {2 * n}\n" for n in range(150))
    choices = "".join(f"  choose x{n} in [n + {n}]\n" for n in range(30))
    state = build(
        'game "Deep":\n  players 1\ntrack n: 0 to 999 = 149\n'
        f"define double:\n{cases}  otherwise: 0\n"
        f"play:\n  ask player_1 to act\naction act:\n{choices}  set n to double + x29\n"
        "winner:\n  highest n\n"
    ).start(seed=1)
    (move,) = state.moves()
    state.apply(move)
    assert state.scores == [298 + 178]


def test_more_cards_than_a_word_has_bits():
    engine = build(SPIES.replace("1 to 4", "1 to 50"))
    assert engine.layout.mask_words == 3
    for state in positions(engine, 1):
        assert sum(len(place["cards"]) for place in state.view(0)["places"].values()) == 150
        assert state.sample(0, seed=1).view(0) == state.view(0)
        packing = engine.layout.packing()
        assert list(packing.unpack(packing.pack(*state.memory))) == state.memory


def test_a_game_can_have_its_own_words_for_play(tmp_path):
    (tmp_path / "phrases.toml").write_text('[play]\nmay = "{{ who }}, will you {{ what }}?"\n')
    assert (
        Engine(build(AUCTION).program, folder=tmp_path).start().prompt == "Player 1, will you bid?"
    )
