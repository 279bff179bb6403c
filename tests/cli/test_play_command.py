import io
import json
import shlex
import shutil
from pathlib import Path

import pytest

import rulespec
from cli.small_games import RACE, SHORT_DECK
from rulespec import cli
from rulespec.cli import picking

AUCTION = """\
game "Sale":
  players 2
track player.offer: 0 to 900 = 0
play:
  take turns, once each:
    must bid
action bid:
  choose amount in 1 to 900, suggesting [10, 50]
  require no_thirteen: amount is not 13
  set your.offer to amount
winner:
  highest player.offer
"""


BAKERY = """\
game "Bakery":
  players 2
card Card from "cards.csv":
  stars: 0 to 9
place deck: Card, face down
place player.hand: Card, seen by owner
setup:
  move [bun, penny_bun] to player_1.hand
play:
  take turns from player_1, once each:
    may play_a_card
action play_a_card:
  choose card in your.hand
  remove card
winner:
  highest sum(card.stars for each card in player.hand)
"""
CARDS = "name,stars\nBun,1\nPenny bun,2\nPie,7\n"
SECRET_DEAL = "move each card to deck\n  shuffle deck\n  deal 1 from deck to player_1.hand"


def steps(file):
    return json.loads(Path(file).read_text("utf-8"))["steps"]


def test_bots_play_the_same_game_for_a_seed_and_its_record_replays(run):
    call = ("play", "cat-between-us", "--bots", "random,random,random", "--seed", 4, "--json")
    played = run(*call, "--record", "game.json").json
    assert played["winners"] and len(played["scores"]) == 3 and played["engine"] == "interpreter"
    assert played["moves"] == sum("action" in step for step in steps("game.json"))
    assert run(*call).json == run("replay", "game.json", "--json").json == played


def test_a_record_travels_with_its_game_and_keeps_its_settings(run, write, monkeypatch):
    write(RACE, "old/race/game.rules")
    played = run("play", "old/race", "--set", "goal=9", "--record", "old/a.json", "--json").json
    shutil.move("old", "new")
    assert run("replay", "new/a.json", "--json").json == played
    shutil.move("new/race", "race2")
    assert run("replay", "new/a.json").status == 2
    assert run("replay", "new/a.json", "race2", "--json").json == played


def test_after_an_edit_a_record_is_refused_at_the_step_that_no_longer_fits(run, write):
    run("play", write(RACE), "--bots", "human", "--record", "a.json", typed="1\n1\n2\nquit\n")
    write(RACE.replace("1 to 2\n", "1 to 1\n"))
    ran = run("replay", "a.json")
    assert ran.status == 1
    assert "rules have changed" in ran.err and "Step 3 " in ran.err


def test_people_play_to_the_end_on_a_board(run):
    ran = run("play", "tic-tac-toe", "--bots", "human", typed="1\n3\n1\n2\n1\n")
    assert "1   X  X  X" in ran.out
    assert "Player 1 wins, after 5 moves." in ran.out
    assert "Pass to" not in ran.out


def test_what_just_happened_is_told_again_under_a_tall_board(run):
    out = run("play", "cathood", "--bots", "human", "--seed", 1, typed="1\n").out
    assert "You: choose shop" in out.rpartition("On the table")[2]


def test_with_json_a_person_is_asked_on_standard_error(run, write):
    ran = run("play", write(RACE), "--bots", "human", "--json", typed="2\n1\n" * 3)
    assert (ran.json["winners"], ran.json["scores"]) == ([0], [6, 2])
    assert "Player 2> " in ran.err


def test_wrong_answers_are_asked_again(run, write):
    typed = "0\n9\n²\nfly\nwalk 7\nlook moon\nrules moon\nundo\nhelp\nrules\nwalk 2\n"
    ran = run("play", write(RACE), "--bots", "human", "--record", "a.json", typed=typed)
    assert ran.status == 0
    assert [step["values"] for step in steps("a.json")] == [{"stride": 2}]
    assert "take back the last move" in ran.out and "no move to take back" in ran.out


@pytest.mark.parametrize("typed", ["bid 137\n", "3\n137\n", "bid 13\nbid 901\nBid: 137\n"])
def test_any_legal_bid_can_be_typed(run, write, typed):
    run("play", write(AUCTION), "--bots", "human", "--record", "a.json", typed=typed)
    assert [step["values"] for step in steps("a.json")] == [{"amount": 137}]


def test_undo_takes_back_the_bots_answers_too(run):
    run("play", "connect-four", "--seed", 1, "--record", "a.json", typed="1\n2\nundo\n3\n")
    run("play", "connect-four", "--seed", 1, "--record", "b.json", typed="1\n3\n")
    assert steps("a.json") == steps("b.json")
    run("play", "--resume", "a.json", typed="undo\n")
    assert steps("a.json") == steps("b.json")[:2]


@pytest.mark.parametrize("leaving", ["quit\n", ""])
def test_a_game_that_is_left_goes_on_as_it_would_have(run, leaving):
    call = ("play", "cat-between-us", "--players", 3, "--seed", 2)
    run(*call, "--record", "whole.json", typed="1\n" * 14)
    Path("cat-between-us-saved.json").write_text("an earlier game")
    ran = run(*call, typed="1\n" * 6 + leaving)
    assert ran.status == 0
    run(*shlex.split(ran.out.rpartition("rulespec ")[2]), typed="1\n" * 8)
    assert steps("cat-between-us-saved-2.json") == steps("whole.json")
    assert Path("cat-between-us-saved.json").read_text() == "an earlier game"


def test_save_writes_the_file_and_play_goes_on(run, write):
    typed = "1\nsave game.rules\nsave my game.json\nsave later.json\n1\n"
    ran = run("play", write(RACE), "--bots", "human", typed=typed)
    assert "is not replaced" in ran.out
    assert (len(steps("my game.json")), len(steps("later.json"))) == (1, 2)


def test_ctrl_c_saves_the_game(run, monkeypatch):
    class Interrupted(io.StringIO):
        def readline(self):
            if line := super().readline():
                return line
            raise KeyboardInterrupt

    monkeypatch.setattr("sys.stdin", Interrupted("1\n"))
    assert cli.run(["play", "connect-four"]) == 130
    assert len(steps("connect-four-saved.json")) == 2


def test_each_person_sees_only_their_own_hand_behind_a_cover(run):
    out = run("play", "hearts", "--bots", "human", "--seed", 1, typed="\nlog\n1\n1\n1\n\nlog\n").out
    game = rulespec.load("hearts")
    state, world = game.start(seed=1), game.rules.world
    screens = out.split("\n" * 50)
    assert "Pass to player 2" in screens[1]
    (hands,) = (family for family in world.families if family.name == "hand")
    for seat, screen in enumerate(screens):
        for owner, place in hands.places.items():
            labels = map(game.engine.words.label, state.sight(owner - 1).cards(place))
            assert {label in screen for label in labels} == {owner == seat + 1}


def test_a_fault_in_play_saves_the_record(run, write):
    ran = run("play", write(SHORT_DECK), "--players", 4, "--record", "a.json", "--json")
    assert (ran.status, ran.json["findings"][0]["line"]) == (1, 13)
    assert run("replay", "a.json", "--json").json["findings"][0]["line"] == 13


def reachable(group):
    entries = picking.entries(group)
    assert len(entries) < 30
    assert len({entry.text for entry in entries}) == len(entries)
    for entry in entries:
        if isinstance(entry.target, picking.Group):
            yield from reachable(entry.target)
        else:
            yield entry.target


@pytest.mark.parametrize("name", ["hearts", "cathood", "cat-between-us", "breakthrough"])
def test_every_move_of_a_long_list_can_be_reached_and_typed(name):
    state, longest = rulespec.load(name).start(seed=1), 0
    for _ in range(6):
        moves = state.moves()
        assert set(reachable(picking.Group("", tuple(moves)))) == set(moves)
        assert picking.typed(state, str(moves[-1]).upper()) == moves[-1]
        longest = max(longest, len(moves))
        state.apply(moves[0])
    assert longest > picking.MOST_LISTED


@pytest.mark.parametrize("typed", ["penny bun\n", "PLAY penny bun\n", "penny\n", "play bun\n2\n"])
def test_a_few_words_of_a_move_are_enough(run, write, typed):
    write(CARDS, "cards.csv")
    run("play", write(BAKERY), "--record", "a.json", typed=typed)
    assert steps("a.json")[0]["values"] == {"card": "penny_bun"}


def test_any_card_can_be_read_and_ones_own_secret_score(run, write):
    write(CARDS, "cards.csv")
    out = run("play", write(BAKERY), typed="look pie\nscore\n").out
    assert "Pie\n  stars: 7" in out
    assert "your score is 3." in out
    hidden = BAKERY.replace("seen by owner", "face down")
    hidden = hidden.replace("move [bun, penny_bun] to player_1.hand", SECRET_DEAL)
    out = run("play", write(hidden), typed="score\n").out
    assert "hidden cards" in out and "your score" not in out
