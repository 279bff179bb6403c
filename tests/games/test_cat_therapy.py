import csv
import itertools
import random
from collections import Counter
from pathlib import Path

import pytest

import rulespec
from games import positions

FOLDER = Path(__file__).parents[2] / "games" / "cat-therapy"
SORTS = ("food", "litter")
VARIANTS = ["adoption", "solo", "specialists"]


def sheet(name):
    with (FOLDER / name).open(encoding="utf-8") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


CATS, CLIENTS, ROOMS = sheet("cats.csv"), sheet("clients.csv"), sheet("rooms.csv")


@pytest.fixture(scope="module")
def game():
    return rulespec.load("cat-therapy")


@pytest.fixture(scope="module")
def corners():
    return positions.results(Path(__file__).with_name("cat-therapy-corners.rules"))


def amount(row, column="{}"):
    return Counter({sort: int(row[column.format(sort)]) for sort in SORTS})


def visit(client, cats):
    """What a visit gains and what it loses, worked out from the spreadsheets alone."""
    row = CLIENTS[client]
    traits = {CATS[cat][f"trait_{n}"] for cat in cats for n in (1, 2, 3)}
    if row["negative"] in traits:
        return Counter(), amount(row, "lose_{}")
    rewards = (amount(row, f"{{}}_{n}") for n in (1, 2) if row[f"pref_{n}"] in traits)
    return sum(rewards, Counter()), Counter()


def careful_move(state):
    """Takes the move that leaves the waiting clients best served and the stores even."""
    moves, view = state.moves(), state.view(None)
    places, stores = view["places"], Counter(view["places"]["stores"]["pieces"])
    built = filter(None, itertools.chain(*view["grids"]["office"]))
    office = {room: places[f"{room}.cats"]["cards"] for room in built}
    waiting = [c for name in places if name.endswith(".clients") for c in places[name]["cards"]]
    housed = sum(map(len, office.values()))
    week = view["tracks"].get("week")
    wanted = view["values"]["cat_goal"] - housed if week != 1 else 0
    slots = sum(int(ROOMS[room]["cat_slots"]) - len(cats) for room, cats in office.items())

    def service(rooms):
        therapy = [cats for room, cats in rooms.items() if ROOMS[room]["kind"] == "therapy"]
        best = [max(visit(client, cats)[0].total() for cats in therapy) for client in waiting]
        return sum(gain or -3 for gain in best) / len(waiting)

    def can_spare(price, cats):
        upkeep = housed + cats + 3 * (week - 1) * (view["players"] - 1)
        income = (len(waiting) - 1) * max(service(office) + 1, 1.5) / 2
        short = sum(max(upkeep + price[sort] - stores[sort] - income, 0) for sort in SORTS)
        return short <= (4 - view["values"]["strikes"] if week == 3 else 0)

    def worth(move):
        values = move.values
        match move.action:
            case "see_a_client":
                gain, loss = visit(values["client"], office[values["room"]])
                return gain.total() - loss.total()
            case "rescue_a_cat" if can_spare(price := amount(CATS[values["cat"]]), 1):
                room, cat = values["room"], values["cat"]
                better = service(office | {room: [*office[room], cat]}) - service(office)
                return 5 * better + (wanted > 0) * (week - 1) * 3 - price.total() / 2
            case "buy_a_room" if can_spare(amount(row := ROOMS[values["room"]]), 1):
                is_therapy = row["kind"] == "therapy"
                if slots < 2 and (is_therapy or (slots < wanted and row["kind"] == "storage")):
                    return 1 + is_therapy + int(row["cat_slots"]) / 9
            case "collect":
                return 0.1 * (stores[values["resource"]] == min(stores[sort] for sort in SORTS))
        return 0 if move.action == "pass" else -1

    return max(moves, key=worth)


def test_every_corner_holds(corners):
    assert positions.failures(corners) == []


@pytest.mark.parametrize(
    ("title", "actions"),
    [
        ("After the free move", {"renew_the_cats", "renew_the_rooms", "pass"}),
        ("After the action", {"renew_the_cats", "renew_the_rooms", "move_a_cat", "pass"}),
    ],
)
def test_the_open_actions(corners, title, actions):
    assert positions.offered(corners[title].after) == actions


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_setup(game, players):
    state = game.replace(players=players).start(seed=1)
    starter = state.player
    assert [move.values["corner_room"] for move in state.moves()] == ["S1", "S2"]
    state.apply(state.move("corner_room", "S2"))
    assert [move.values["cell"] for move in state.moves()] == ["cell_2_1", "cell_1_2"]
    state.apply(state.move("cell", "cell_1_2"))
    view = state.view(None)
    places = view["places"]
    assert view["grids"]["office"] == [["S2", None, None], ["S1", None, None], [None] * 3]
    assert (state.player, view["tracks"]["day"]) == (starter, "monday")
    assert places["stores"]["pieces"] == {"food": 1, "litter": 1}
    hidden = {"cat_deck": 27, "room_deck": 11, "client_deck": 30 - 5 * players}
    shown = {"cat_draft": 3, "room_draft": 3, "spare_tokens": 8, f"player_{players}.clients": 5}
    assert {name: places[name]["cards"].count(None) for name in hidden} == hidden
    assert {name: len(list(filter(None, places[name]["cards"]))) for name in shown} == shown
    assert view["values"]["cat_goal"] == 4 * players


def test_a_careful_team_wins_a_whole_game_together(game):
    state, turns = game.start(seed=5, checking=True), []
    starter = state.player
    while not state.is_over:
        if state.deciding == "take_an_action":
            assert "pass" not in positions.offered(state)
        if state.deciding == "see_a_client":
            tracks = state.view(None)["tracks"]
            turns.append((tracks["week"], tracks["day"], state.player))
        state.apply(careful_move(state))
    days = ["monday", "tuesday", "wednesday", "thursday", "friday"]
    assert turns == list(itertools.product([1, 2, 3], days, [starter, 1 - starter]))
    assert (state.ending, state.winners, state.scores) == ("last_week", [0, 1], [1, 1])


def test_random_teams_lose_together_and_each_visit_pays_what_the_cards_say(game):
    outcomes = Counter()
    for seed in range(12):
        state, dice = game.start(seed), random.Random(seed)
        while not state.is_over:
            move = dice.choice(state.moves())
            before = state.view(None) if move.action == "see_a_client" else None
            state.apply(move)
            if not before or before["tracks"]["day"] == "friday" or state.is_over:
                continue
            places, after = before["places"], state.view(None)["places"]
            client, room = move.values["client"], move.values["room"]
            if not places[f"{room}.token_slot"]["cards"]:
                gain, loss = visit(client, places[f"{room}.cats"]["cards"])
                stores = Counter(places["stores"]["pieces"]) + gain - loss
                assert Counter(after["stores"]["pieces"]) == stores
                assert (client in after["failed_clients"]["cards"]) == (not gain)
                outcomes[bool(gain), bool(loss)] += 1
        assert (state.ending, state.winners, state.scores) == ("struck_out", [], [-1, -1])
    assert len(outcomes) == 3


@pytest.mark.slow
@pytest.mark.parametrize("pair", list(itertools.permutations(VARIANTS, 2)))
def test_any_two_variants_work_together(pair):
    assert positions.errors("cat-therapy", pair) == []
