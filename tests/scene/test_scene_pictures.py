import pytest
from rich.cells import cell_len

import rulespec
from rulespec import catalog
from rulespec.bots import RandomBot, play_out
from rulespec.scene import Stage, terminal

PONDS = """\
game "Ponds":
  players 2
kind Bank: reed, sand, rock, mud
card Tile from "tiles.csv":
  bank(side: Side): Bank, from columns [north, east, south, west]
piece Frog: 1 for each player
piece Nest: 1 for each player
grid lake of 2 by 1: Tile, edged by Path
use tiles:
  set Edge to Path
place path.frogs: Frog
place face.perch: Nest
define face.bank = face.tile.bank(face.side)
setup:
  move A to Cell(1, 1)
  move player_2.frog to Path(1, 1, east).frogs
  move player_1.nest to Face(A, north).perch
play:
  take turns, once each:
    must spin
action spin:
  do rotate(A, clockwise)
winner:
  highest A.quarter_turns
"""

STREET = """\
game "Street":
  players 2
kind Stop, in a loop: gate, mill, well, inn
card Plot from "plots.csv":
  stop: Stop
  cost: 0 to 99
  mark: 0 to 9
piece Hut: 4
piece Coin: 9 gold
card Charm: luck
place player.plots: Plot
place player.charms: Charm, in force
place plot.huts: Hut
track player.stop: Stop = gate
track plot.is_shut: yes or no = no
define toll = [2 gold]
power of luck:
  lower plot.cost by 5
setup:
  move each plot to player_2.plots
  remove each plot where plot.mark > 5
  move 2 of hut to M.huts
  set M.is_shut to yes
  set player_1.stop to well
play:
  take turns, once each:
    must charm
action charm:
  choose plot where plot.cost > 0
  move luck to your.charms
winner:
  highest count(player.plots)
"""


@pytest.fixture
def start(tmp_path):
    def start(rules):
        (tmp_path / "tiles.csv").write_text("id,north,east,south,west\nA,reed,sand,rock,mud\n")
        (tmp_path / "plots.csv").write_text(
            "id,name,stop,cost,mark\nM,風車小屋,mill,30,2\n", "utf-8"
        )
        (tmp_path / "game.rules").write_text(rules, "utf-8")
        return rulespec.load(tmp_path).start(seed=1)

    return start


def scene(state, seat=0):
    return Stage(state.engine.rules).scene(state.sight(seat))


def test_a_tile_shows_its_sides_as_it_is_turned_with_what_stands_on_them(start):
    state = start(PONDS)
    state.apply(state.moves()[0])
    (board,) = scene(state).boards
    sides = board.cells[1, 1].sides
    assert {name: side.label for name, side in sides.items()} == {
        "north": "mud",
        "east": "reed",
        "south": "sand",
        "west": "rock",
    }
    assert [item.seat for item in sides["east"].items] == [0]
    printed = board.cells[1, 1].spot.items[0].facts[0]
    assert printed.text == "north reed, east sand, south rock, west mud"
    assert terminal.draw(scene(state), 80, ascii_only=True)[3:8] == [
        "       +---mud---+    +---------+",
        "       |<rock    |    |         |",
        " 1     |   [A]   | P2 |         |",
        "       | reed P1>|    |         |",
        "       +--sand---+    +---------+",
    ]


def test_a_loop_shows_who_stands_where_and_who_holds_what(start):
    picture = scene(start(STREET))
    gate, mill, well, _ = picture.loops[0].stops
    assert (gate.seats, well.seats, mill.seats) == ((1,), (0,), ())
    assert (mill.card.label, mill.holder) == ("風車小屋", 1)
    lines = terminal.draw(picture, 80)
    assert [" ".join(line.split()) for line in lines[1:3]] == [
        "v P2> gate ^ inn",
        "v mill 30 P2 shut; 2 huts ^ P1> well",
    ]


def test_amounts_are_shown_and_a_power_changes_a_field_for_its_owner_only(start):
    state = start(STREET)
    state.apply(state.moves()[0])

    def cost(seat):
        card = scene(state, seat).loops[0].stops[1].card
        return next(fact.text for fact in card.facts if fact.name == "cost")

    assert [cost(0), cost(1), cost(None)] == ["25", "30", "30"]
    assert ("toll", "2 gold") in [(f.name, f.text[:6]) for f in scene(state).shared.facts]


def test_a_field_that_only_the_setup_reads_is_minor(start):
    card = scene(start(STREET)).loops[0].stops[1].card
    assert {fact.name: fact.minor for fact in card.facts}.items() >= {
        ("mark", True),
        ("cost", False),
    }


def test_only_its_owner_sees_a_hand():
    state = rulespec.load("kuhn-poker").start(seed=1)
    for seat, seen in [(0, [True, False]), (1, [False, True]), (None, [False, False])]:
        hands = [pile for area in scene(state, seat).players for pile in area.piles]
        assert [bool(pile.items[0].thing) for pile in hands if pile.name == "hand"] == seen


@pytest.mark.parametrize("name", list(catalog.games()))
def test_every_card_in_sight_is_in_the_picture_and_no_line_is_too_wide(name):
    game = rulespec.load(name, engine="interpreter")
    state = play_out(game.start(seed=2), [RandomBot(2, seat) for seat in range(game.players)], 30)
    picture, sight, world = scene(state), state.sight(0), game.rules.world
    for width in (60, 80, 120):
        lines = terminal.draw(picture, width)
        assert max(map(cell_len, lines)) <= width
    text = " ".join(" ".join(lines).split())
    for place in world.family_of.keys() - {world.box, world.out}:
        for card in filter(None, sight.cards(place)):
            assert game.engine.words.names.thing(card) in text


def test_colour_adds_nothing_to_the_words():
    tinted = terminal.tinted("P2 takes [red] 3 pink cubes\x1b[2J")
    assert tinted.plain == "P2 takes [red] 3 pink cubes\\x1b[2J"
    assert [tinted.plain[span.start : span.end] for span in tinted.spans] == ["P2", "red", "pink"]


def test_copies_of_a_tile_show_their_own_sides(tmp_path):
    rules = PONDS.partition("setup:")[0] + (
        "setup:\n  move 1 A to Cell(1, 1)\n  move 1 A to Cell(2, 1)\n"
        "  do rotate(first of Cell(2, 1), clockwise)\nplay:\n  do nothing\nwinner:\n  highest 1\n"
    )
    (tmp_path / "game.rules").write_text(rules)
    (tmp_path / "tiles.csv").write_text("id,north,east,south,west,copies\nA,reed,sand,rock,mud,2\n")
    game = rulespec.load(tmp_path, engine="interpreter")
    (board,) = scene(game.start(seed=1)).boards
    left, right = ({k: side.label for k, side in c.sides.items()} for c in board.cells.values())
    assert left == {"north": "reed", "east": "sand", "south": "rock", "west": "mud"}
    assert right == {"north": "mud", "east": "reed", "south": "sand", "west": "rock"}


def test_an_onlooker_sees_what_a_cards_own_gear_adds(start):
    state = start(
        'game "Gear":\n  players 2\ncard Unit: guard, sword\nplace player.army: Unit, in force\n'
        "place unit.gear: Unit, in force\ndefine unit.attack = 1\n"
        "power of sword:\n  raise unit.attack by 2\n"
        "setup:\n  move guard to player_1.army\n  move sword to guard.gear\n"
        "play:\n  for each unit in player_1.army:\n    reveal unit.attack\nwinner:\n  highest 1\n"
    )
    (guard,) = scene(state, None).players[0].piles[0].items
    assert [fact.text for fact in guard.facts] == ["3"]
