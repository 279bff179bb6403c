"""The classics give the counts and odds that are known for them."""

import functools
from collections import Counter, defaultdict
from fractions import Fraction

import pytest

import rulespec
from rulespec.counting import count_sequences


def after(state, step):
    other = state.copy()
    other.apply(step)
    return other


def steps(state):
    return [outcome for outcome, _ in state.outcomes()] or state.moves()


def test_tic_tac_toe_has_255168_games():
    known = {}

    def results(state):
        if state.is_over:
            return Counter([tuple(state.winners)])
        key = tuple(state.memory)
        if key not in known:
            known[key] = sum((results(after(state, move)) for move in state.moves()), Counter())
        return known[key]

    games = results(rulespec.load("tic-tac-toe").start())
    assert games == {(0,): 131_184, (1,): 77_904, (): 46_080}
    assert games.total() == 255_168


def test_tic_tac_toe_fits_in_twenty_lines():
    text = (rulespec.load("tic-tac-toe").folder / "game.rules").read_text()
    assert len(text.splitlines()) <= 20


def test_a_win_on_the_move_that_fills_the_board_is_a_win():
    state = rulespec.load("tic-tac-toe").start()
    for cell in ["1_1", "2_1", "3_1", "1_2", "2_2", "3_2", "2_3", "1_3", "3_3"]:
        state.apply(state.move("make_a_mark", f"cell_{cell}"))
    assert (state.ending, state.winners, state.scores) == ("three_in_a_line", [0], [1, -1])


CONNECT_FOUR = [7, 49, 343, 2_401, 16_807, 117_649, 823_536]
BREAKTHROUGH = [22, 484, 11_132, 256_036]


@pytest.mark.parametrize(
    ("game", "counts"),
    [
        ("connect-four", CONNECT_FOUR[:5]),
        ("breakthrough", BREAKTHROUGH[:3]),
        pytest.param("connect-four", CONNECT_FOUR, marks=pytest.mark.slow),
        pytest.param("breakthrough", BREAKTHROUGH, marks=pytest.mark.slow),
    ],
)
def test_move_sequences(game, counts):
    sequences, _ = count_sequences(rulespec.load(game).engine, len(counts))
    assert sequences == counts


def test_kuhn_poker_has_30_histories_and_12_information_states():
    waiting, histories, information = [rulespec.load("kuhn-poker").start(chance="manual")], 0, set()
    while waiting:
        state = waiting.pop()
        histories += state.is_over
        if state.player is not None:
            information.add(state.information(state.player))
        waiting += [after(state, step) for step in steps(state)]
    assert (histories, len(information)) == (30, 12)


def pig_turns(start, seat):
    """For each score, the odds of the scores that `seat` has after a turn of holding at 20.

    The other seat holds at once, and so stays on 0.
    """

    def read(state):
        tracks = state.view(None)["tracks"]
        return tracks[f"player_{seat + 1}.score"], tracks["turn_total"]

    def to_my_turn(state):
        return state if state.is_over or state.player == seat else after(state, state.move("hold"))

    turns, openings = {}, {0: to_my_turn(start)}
    while unexplored := openings.keys() - turns.keys():
        score = min(unexplored)
        ends = turns[score] = defaultdict(Fraction)
        states, odds = {0: openings[score]}, defaultdict(Fraction, {0: Fraction(1)})
        while states:
            total = min(states)
            state = states.pop(total)
            roll, hold = state.moves()[0], state.moves()[-1]
            state = after(state, hold if total >= 20 else roll)
            results = [(after(state, die), chance) for die, chance in state.outcomes()]
            for result, chance in results or [(state, 1)]:
                new_score, new_total = read(result)
                if result.player == seat:
                    states[new_total] = result
                    odds[new_total] += odds[total] * chance
                elif result.is_over:
                    assert result.winners == [seat]
                    ends["won"] += odds[total] * chance
                else:
                    openings.setdefault(new_score, to_my_turn(result))
                    ends[new_score] += odds[total] * chance
    return turns


def test_in_pig_the_first_of_two_who_hold_at_20_wins_53_47_percent():
    start = rulespec.load("pig", players=2).start(chance="manual")
    turns = [pig_turns(start, seat) for seat in (0, 1)]
    assert turns[0] == turns[1]
    assert all(sum(ends.values()) == 1 for ends in turns[0].values())
    odds = {score: {end: float(p) for end, p in ends.items()} for score, ends in turns[0].items()}

    def by_gaining(mine, theirs):
        gains = ((end, p) for end, p in odds[mine].items() if end != mine)
        return sum(p if end == "won" else p * (1 - wins(theirs, end)) for end, p in gains)

    @functools.cache
    def wins(mine, theirs):
        # Two turns that gain nothing lead back here, so this solves for the unknown on both sides.
        miss, their_miss = odds[mine][mine], odds[theirs][theirs]
        once = by_gaining(mine, theirs) + miss * (1 - by_gaining(theirs, mine) - their_miss)
        return once / (1 - miss * their_miss)

    assert round(100 * wins(0, 0), 2) == 53.47
