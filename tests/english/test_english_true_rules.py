"""Sentences that must state just the rule that runs."""

import pytest

from english.wordings import TABLE, acted, checked, english, passage, printed
from rulespec.book import playing
from rulespec.engine import Engine
from rulespec_compiler.graph import lower

IDLE = "action act:\n  shuffle deck\n"


def book(more, table=TABLE):
    return printed(checked(table + more))


def log(lines, seat=None):
    body = "".join(f"  {line}\n" for line in lines.split("\n"))
    state = Engine(lower(checked(f"{TABLE}action act:\n{body}", 3))).start(1)
    state.apply(state.moves()[0])
    return state.log(seat)


def test_the_log_tells_an_elimination_once():
    lines = "eliminate player_2\neliminate player_2"
    assert log(lines).count("Player 2 is out of the game.") == 1
    assert "You are out of the game." in log(lines, seat=1)


def test_the_log_words_a_fact_for_its_reader():
    lines = "choose rival in others\nreveal your.wins > rival.wins to [you, rival]"
    assert "acting player's number of wins is more than your number" in log(lines, seat=1)[-1]
    assert log(lines, seat=2)[-1].endswith("player 2's number of wins.")


def test_those_who_are_out_share_no_win():
    table = TABLE.replace("highest player.wins", "require done: target is 3")
    assert "you all win together" in book(IDLE, table)
    assert "everyone still in the game wins together" in book(IDLE + "  eliminate you\n", table)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("eliminate you", "stops at once"),
        ("eliminate you\nshuffle deck", "finish that rule"),
        ("for each player:\n  eliminate player, if player.wins is 0", "for the remaining players"),
        ("for each player in others:\n  eliminate player, if player.wins is 0", "stops at once"),
    ],
)
def test_when_a_player_who_is_out_stops(lines, words):
    said = book("action act:\n" + "".join(f"  {line}\n" for line in lines.split("\n")))
    assert words in said
    assert ("stops at once" in said) == (words == "stops at once")


ECHO = "event echo\naction act:\n  announce echo\nrule ring, on echo, if target < 2:\n"


def test_an_event_inside_itself_waits():
    wording = english(TABLE + ECHO + "  add 1 to target\n  announce echo\n")
    assert str(passage(wording, "act")) == "“Echo” happens: apply the rules for that now."
    assert "once those under way are done" in str(passage(wording, "ring"))
    assert "finish the first time" in str(passage(wording, "echo"))
    assert "dropped" not in str(passage(wording, "echo"))
    assert "is dropped" in book(ECHO + "  announce echo\n  end turn\n")


def test_an_event_that_may_be_inside_itself():
    more = ECHO.replace("announce echo", "do shout") + "  do shout\nrule shout:\n  announce echo\n"
    assert "now or, if they are under way, once they are done" in book(more)


@pytest.mark.parametrize(("copies", "is_said"), [(2, False), (3, True)])
def test_lowering_stops_at_0(copies, is_said):
    more = (
        f"setting toll: 0 to 5 = 2\ncard Pass: {copies} permit\nplace player.kit: Pass, in force\n"
        "power of permit:\n  lower toll by 1\naction act:\n  add toll to target\n"
    )
    assert ("Lower your toll by 1, but not below 0." in book(more)) == is_said


@pytest.mark.parametrize(
    ("rule", "call", "words"),
    [
        ("tax", "tax", "while you are the one acting"),
        ("tax(player)", "tax(leader)", "used for you"),
    ],
)
def test_a_whole_rule_is_waived(rule, call, words):
    said = book(
        "card Pass: permit\nplace player.kit: Pass, in force\npower of permit:\n  waive tax\n"
        f"rule {rule}:\n  add 1 to target\naction act:\n  do {call}\n"
    )
    assert "Skip all of “Tax" in said
    assert words in said


def test_an_ending_after_each_turn_leaves_out_goes():
    ending = "ending full: target is 3, after each turn\n"
    assert "At the end of each turn, the game ends" in book(IDLE + ending)
    said = book(
        f"    take turns, in the order of everyone, once each:\n      must act\n{IDLE}{ending}"
    )
    assert "At the end of each turn (not of each go within a turn)," in said
    assert "ave one go each" in said


@pytest.mark.parametrize("cost", ["card from your.hand to hearts.pile", "1 coin from pot to cell"])
def test_a_cost_needs_room(cost):
    more = "grid board of 2 by 2: Coin\naction act:\n  choose card in your.hand\n  choose cell\n"
    assert "no room for it" in book(f"{more}  pay {cost}\n")


def test_a_rule_for_any_player_says_when_it_is_for_you():
    more = "rule knock_out(player):\n  set player.wins to 0\n"
    lines = "do knock_out(you)\ndo knock_out(leader)"
    assert "Knock yourself out" in acted(lines, more)
    assert "nock the leader out" in acted(lines, more)
    assert "for yourself" in acted(lines.replace("knock", "drop"), more.replace("knock", "drop"))


def test_a_card_says_what_its_one_action_does(tmp_path):
    (tmp_path / "spells.csv").write_text("name,effect\nhex,curse\n")
    more = (
        'card Spell from "spells.csv":\n  effect: rule\nrule curse:\n  must aim, if possible\n'
        "action aim:\n  choose rival in others\n  set rival.wins to 0\n"
        "action act:\n  choose spell\n  do spell.effect\n"
    )
    said = printed(checked(TABLE + more, path=tmp_path / "game.rules"))
    assert "You must aim, if possible. Choose another player" in said


def test_a_setting_with_a_plural_name():
    more = "setting actions: 1 to 3 = 2\n  > Few.\naction act:\n  add actions to target\n"
    assert "The number of actions is 2." in book(more)


def test_a_library_rule_by_itself():
    wording = english(
        TABLE + "card Tile: bend, fork\ngrid board of 2 by 1: Tile, edged by Edge\nuse tiles\n"
        "action act:\n  choose tile\n  do rotate(tile, clockwise)\n"
    )
    rotate = passage(wording, "rotate")
    assert rotate.title == "Give a tile a quarter turn either way"
    assert "nothing happens" not in str(rotate)


def test_a_player_in_a_definition_is_no_bare_them():
    said = book(
        "kind Dock, in a loop: pier_a, pier_b\ntrack dock.keeper: Player\n"
        "define player.docks = each dock where dock.keeper is player\n"
        "define dock.pull(player) = player.wins + dock.number\n"
        "define dock.guests = each player where dock.pull(player) > 2\n"
        "action act:\n  choose dock in your.docks\n  set pier_a.keeper to first of dock.guests\n"
    )
    assert "whose keeper is that player" in said
    assert "their pull for the dock" in said
    assert "pier a's keeper" in said.lower()


def test_a_sample_round_stops_before_the_next_turn():
    table = TABLE.replace("play:\n", "play:\n  repeat turn, exactly 2 times:\n")
    table = table.replace("  take turns", "    take turns")
    rules = checked(table.replace("    must", "      must") + IDLE)
    items = list(playing.first_round(Engine(lower(rules)).start(1)))
    assert items
    assert not {"Second turn.", "Turn 2."} & set(items[-1])


@pytest.mark.parametrize(("amount", "is_said"), [(1, False), (2, True)])
def test_lowering_a_table_stops_at_0(amount, is_said):
    said = book(
        "table toll(players):\n  2: 1\n  3: 4\ncard Pass: permit\nplace kit: Pass, in force\n"
        f"power of permit:\n  lower toll by {amount}\naction act:\n  add toll(players) to target\n"
    )
    assert ("but not below 0" in said) == is_said


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("ask you.next to reply\naction reply:\n  end turn", "even if it is another player's"),
        ("may reply\naction reply:\n  end turn", "our turn ends at once"),
        ("move 5 from pot to cup, as far as possible\nplace cup: Coin, holds 3", "there is room"),
        ("choose card in your.hand\n  shuffle deck, if card.itself is in deck", "itself (not a"),
        ("move first of deck to your.hand", "the bottom card of the deck"),
        ("eliminate you.next\n  add players to target", "players who began the game"),
        ("eliminate you.next\n  add count(everyone) to target", "players left in the game"),
        ("add net to target\ndefine net:\n  plus base: 9\n  minus owed: target - 1", "Subtract ("),
        ("do tip(1)\n  do tip(2)\nrule tip(n: 0 to 9):\n  > Say thanks.", "Say thanks."),
    ],
)
def test_what_could_be_read_two_ways_is_told_apart(rules, words):
    assert words in book(f"action act:\n  {rules}\n")
