"""`playtest`, `compare` and `sweep`, from the command line."""

import base64
import csv
import json
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

DICE = """\
game "Dice <script>alert(1)</script>":
  players 2
setting bonus: 0 to 6 = 0
track player.points: 0 to 99 = 0
track starter: Player
setup:
  ask player_2 to choose player
  set starter to player
  add bonus to starter.points
play:
  repeat round, exactly 3 times:
    take turns from starter, once each:
      must throw
action throw:
  add random(1 to 6) to your.points
winner:
  highest player.points
aim "Fair": seat_advantage < 5%
aim "Enough points": mean(player_1.points + player_2.points) is in (20 to 30)
"""

SHOP = """\
game "Shop":
  players 2
card Prize from "prizes.csv":
  points: 0 to 20
place shelf: Prize
place player.prizes: Prize
setup:
  move each prize to shelf
play:
  repeat round, exactly 2 times:
    take turns, once each:
      must buy
action buy:
  choose prize in shelf
  move prize to your.prizes
winner:
  highest sum(prize.points for each prize in player.prizes)
"""

CLIMB = """\
game "Climb":
  players 2
track height: 0 to 20 = 0
track slips: 0 to 9 = 0
play:
  take turns, at most 4 times:
    must go
menu go:
  offer climb
  offer slip
action climb:
  add 1 to height
action slip:
  add 1 to slips
ending fell: slips is 3
winner:
  require high_enough: height >= 3
aim "Hard at random", with random bots: win_rate < 40%
aim "Easy with thought", with mcts bots: win_rate > 90%
"""


def without_speed(data):
    return {key: value for key, value in data.items() if key not in ("games_per_second", "engine")}


def test_random_tic_tac_toe_has_its_known_rates(run):
    data = run("playtest", "tic-tac-toe", "--games", 400_000, "--json").json
    found = [*data["estimates"]["wins"], data["estimates"]["draws"]]
    for estimate, exact in zip(found, (737 / 1260, 363 / 1260, 160 / 1260), strict=True):
        assert estimate["value"] == pytest.approx(exact, abs=0.003)
    assert sum(data["wins"]) + data["draws"] == sum(data["endings"].values()) == 400_000
    assert (data["engine"], data["unfinished"]) == ("native", 0)
    centre = max(data["spaces"], key=lambda space: space["by_winner"]["value"])
    assert centre["name"] == "B2"


def test_one_seed_gives_one_result_with_any_workers(run, monkeypatch):
    monkeypatch.setattr("rulespec.playtest.running.SHARED_FROM_SECONDS", 0)
    monkeypatch.setattr("rulespec.playtest.running.TRIAL_SECONDS", 0)
    call = ("playtest", "tic-tac-toe", "--games", 5000, "--json")
    one, three = (run(*call, "--workers", n, "-o", f"{n}.csv").json for n in (1, 3))
    assert without_speed(one) == without_speed(three)
    assert Path("1.csv").read_bytes() == Path("3.csv").read_bytes()
    assert run(*call, "--seed", 2).json["wins"] != one["wins"]


@pytest.mark.parametrize("bots", ["random", "greedy,mcts:8"])
def test_both_engines_give_the_same_report(run, bots):
    call = ("playtest", "kuhn-poker", "--games", 30, "--bots", bots, "--workers", 1, "--json")
    fast, slow = (run(*call, "--engine", engine).json for engine in ("native", "interpreter"))
    assert slow["engine"] == "interpreter"
    assert without_speed(fast) == without_speed(slow)


@pytest.mark.parametrize("bots", ["random", "mcts:8,greedy", "=Mine.py:First,random"])
def test_any_game_of_a_report_can_be_played_again(run, write, bots):
    write(
        "class First:\n def __init__(self, seed, seat): pass\n"
        " def choose(self, turn): return turn.moves[0]\n",
        "=Mine.py",
    )
    data = run("playtest", "kuhn-poker", "--games", 6, "--bots", bots, "-o", "a.csv", "--json").json
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    assert len(rows) == 6
    for row in rows:
        again = run(*shlex.split(data["replay"])[1:], row["seed"], "--json").json
        assert again["scores"] == [int(row["score_1"]), int(row["score_2"])]
        assert again["moves"] == int(row["moves"])
        assert row["bots"][0] not in "=+-@"


def test_games_that_are_cut_off_are_no_draws(run, write):
    data = run("playtest", "tic-tac-toe", "--most-moves", 6, "--json").json
    assert data["draws"] == 0
    assert data["unfinished"] + sum(data["wins"]) == 1000 > data["unfinished"] > 700
    limited = SHOP.split("card")[0] + (
        "setting most: 1 to 9 = 2, in a program\ntrack player.steps: 0 to 9 = 0\n"
        "play:\n  take turns, at most most times:\n    must walk\n"
        "action walk:\n  add 1 to your.steps\nwinner:\n  require far: player.steps > 5\n"
    )
    data = run("playtest", write(limited), "--games", 5, "--engine", "interpreter", "--json").json
    assert (data["draws"], data["unfinished"], data["endings"]) == (0, 5, {})


def test_turn_order_starts_after_setup(run, write):
    data = run("playtest", write(DICE), "--set", "bonus=6", "--json").json
    assert data["wins_by_turn_order"][0] > 850
    assert 450 < data["wins"][0] < 570
    assert 0 < data["estimates"]["comebacks"]["value"] < 0.3
    assert 0 < data["estimates"]["lead_changes"]["value"] < 1
    assert 6 < data["estimates"]["margin"]["value"] < 7
    assert data["estimates"]["rounds"]["value"] == 3


@pytest.mark.parametrize(
    ("bonus", "games", "fail_on", "results", "status"),
    [
        (0, 3000, "undecided", ["met", "met"], 0),
        (6, 3000, "missed", ["missed", "met"], 1),
        (0, 8, "missed", ["undecided", "undecided"], 0),
        (0, 8, "undecided", ["undecided", "undecided"], 1),
    ],
)
def test_aims_can_fail_a_build(run, write, bonus, games, fail_on, results, status):
    call = ("playtest", write(DICE), "--set", f"bonus={bonus}", "--games", games, "--json")
    ran = run(*call, "--fail-on", fail_on)
    assert ([aim["result"] for aim in ran.json["aims"]], ran.status) == (results, status)
    assert run(*call).status == 0
    assert {x["games"] for aim in ran.json["aims"] for x in aim["measures"].values()} == {games}


def test_unequal_bots_do_not_judge_the_seats(run, write):
    data = run(
        "playtest", write(DICE), "--set", "bonus=6", "--bots", "greedy,random", "--json"
    ).json
    assert data["aims"][0]["measures"]["seat_advantage"]["low"] > 0.05
    assert [aim["result"] for aim in data["aims"]] == ["undecided", "met"]


@pytest.mark.parametrize(
    "aim",
    ['"A": round > 2', '"A", with clever bots: win_rate > 1%', '"A": mean(your.points) > 2'],
)
def test_an_aim_that_cannot_be_judged_is_a_fault(run, write, aim):
    ran = run("playtest", write(f"{DICE}aim {aim}\n"), "--json")
    assert (ran.status, ran.json["findings"][0]["line"]) == (1, DICE.count("\n") + 1)


def test_a_cooperative_game_has_causes_of_loss_and_extra_games(run, write):
    data = run("playtest", write(CLIMB), "--extra-games", 60, "--workers", 1, "--json").json
    assert data["draws"] == 0 and data["wins"][0] + data["losses"] == 1000
    assert data["estimates"]["win_rate"]["value"] == pytest.approx(5 / 16, abs=0.04)
    causes = {(x["kind"], x["name"]): x["share"]["value"] for x in data["causes_of_loss"]}
    assert causes["ending", "fell"] == pytest.approx(5 / 11, abs=0.05)
    assert causes["require", "high_enough"] == 1
    assert [(aim["bots"], aim["result"]) for aim in data["aims"]] == [
        (["random"] * 2, "met"),
        (["mcts"] * 2, "met"),
    ]
    assert data["skill"]["mcts"]["low"] > data["skill"]["random"]["high"]


def test_the_page_leads_with_a_broken_card_and_keeps_text_as_text(run, write):
    names = ["a,A,1", "b,B,2", "c,C,1", "d,D,2", "e,E,1", "gold,<b>$\\x$ & gold</b>,20"]
    write("\n".join(["id,name,points", *names]), "prizes.csv")
    ran = run("playtest", write(SHOP), "--extra-games", 4, "-o", "r.html", "-o", "r.json")
    best = json.loads(Path("r.json").read_text())["cards"][0]
    assert (best["verdict"], best["takers_win"]["value"]) == ("strong", 1)
    assert best["times_taken"] == best["times_by_winner"] == pytest.approx(667, abs=50)
    assert "The strongest card is <b>" in ran.out
    page = Path("r.html").read_text()
    assert "<li>The strongest card is &lt;b&gt;" in page
    assert not re.search(r'<script|<link|(src|href)="(?!data:|#)', page)
    charts = [base64.b64decode(chart) for chart in re.findall(r'base64,([^"]+)', page)]
    assert any("<b>$\\x$" in "".join(ElementTree.fromstring(x).itertext()) for x in charts)


@pytest.mark.parametrize(
    ("token", "walk"),
    [
        ("track player.space: Space = home", "set your.space to your.space.next"),
        (
            "piece Pawn: 1 for each player\nplace space.pawns: Pawn\n"
            "setup:\n  move each pawn to home.pawns",
            "move your.pawn to your.pawn.holder.next.pawns",
        ),
    ],
    ids=["track", "piece"],
)
def test_turns_are_counted_on_the_spaces_of_a_loop(run, write, token, walk):
    rules = SHOP.split("card")[0] + (
        f"kind Space, in a loop: home, lane, mill, pond\n{token}\n"
        "play:\n  take turns, exactly 6 times:\n    must walk\n"
        f"action walk:\n  {walk}\nwinner:\n  prefer player is player_1\n"
    )
    call = ("playtest", write(rules), "--games", 3, "--engine", "interpreter", "--json")
    assert [stop["value"] for stop in run(*call).json["stops"]] == [2, 2, 2, 0]


def test_a_fault_comes_with_its_game(run, write):
    ran = run("playtest", write(DICE.replace("0 to 99", "0 to 16")), "--json")
    assert ran.status == 1
    record = re.search(r"rulespec replay (\S+)", ran.err)[1]
    assert run("replay", record).status == 1


def test_only_our_own_csv_is_replaced(run, write):
    call = ("playtest", "tic-tac-toe", "--games", 3, "-o")
    assert run(*call, "games.csv").status == run(*call, "games.csv").status == 0
    assert run(*call, write("id,name\n", "cards.csv")).status == 2
    assert Path("cards.csv").read_text() == "id,name\n"


@pytest.mark.parametrize(
    "call",
    [
        "playtest pig --games 0",
        "playtest pig --bots human",
        "playtest pig --players 2 --bots random,random,random",
        "playtest pig --bots random:never=fly",
        "playtest pig -o report.pdf",
        "compare pig",
        "compare pig hearts --players 2",
        "sweep cat-between-us --set wins_needed=3..1",
        "sweep cat-between-us --set wins_needed=1..9",
        "sweep cat-between-us --set wins_needed=1..3:0",
        "sweep cat-between-us --set nothing=1..2",
    ],
)
def test_a_wrong_call_is_refused(run, call):
    assert run(*call.split()).status == 2


def test_a_game_compared_with_itself_shows_nothing(run, write):
    data = run("compare", write(DICE), "game.rules", "--json").json
    assert data["real"] == []
    assert {one["change"]["value"] for one in data["differences"]} == {0}


def test_compare_finds_what_changed_and_nothing_else(run, write):
    data = run("compare", write(DICE), "--set", "bonus=6", "-o", "c.html", "--json").json
    assert "wins_by_turn_order.0" in data["real"]
    unchanged = {one["name"] for one in data["differences"] if not one["real"]}
    assert {"moves", "rounds", "actions.throw"} <= unchanged
    assert "<script" not in Path("c.html").read_text()


def test_sweep_names_the_values_that_meet_the_aims(run, write):
    ran = run(
        "sweep", write(DICE), "--set", "bonus=0..6:6", "--games", 3000, "-o", "s.html", "--json"
    )
    assert ran.json["meeting_aims"] == [{"bonus": "0"}]
    assert [one["settings"] for one in ran.json["runs"]] == [{"bonus": "0"}, {"bonus": "6"}]
    assert "Every aim is met by: bonus=0." in Path("s.html").read_text()


def test_a_card_is_held_against_its_like(run, write):
    write("\n".join(["id,points", *(f"{name},1" for name in "abcdef")]), "prizes.csv")
    write(SHOP.replace("must buy", "may buy").replace("exactly 2", "exactly 1"))
    data = run("playtest", "game.rules", "--games", 3000, "--detailed-games", 3000, "--json").json
    average = sum(data["wins"]) / 6000
    assert all(card["takers_win"]["low"] > average for card in data["cards"])
    assert {card["verdict"] for card in data["cards"]} == {None}


@pytest.mark.slow
def test_an_overpowered_cathood_card_tops_the_report(run, write):
    def strong(game):
        cards = run("playtest", game, "--workers", 1, "--json").json["cards"]
        return [card["name"] for card in cards if card["verdict"] == "strong"]

    variant = (
        'variant "Bargain" of "cathood":\n  set B01.points to 10\n  set B01.price to [1 pink]\n'
    )
    assert "B01" not in strong("cathood")
    assert strong(write(variant))[0] == "B01"


def test_a_game_of_one_round_lasts_one_round(run, write):
    rules = write(DICE.replace("exactly 3 times", "exactly 1 times"))
    ran = run("playtest", rules, "--bots", "random", "--games", 10, "--extra-games", 0)
    assert "A game lasts 1 round on average." in " ".join(ran.out.split())
