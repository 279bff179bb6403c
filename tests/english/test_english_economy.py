"""Where a plain telling would repeat itself, or keep a program's books, the words are fewer."""

import pytest

from english.wordings import TABLE, acted, checked, english, passage, printed

MORE = """\
piece Gem: 3 red, 3 blue
place bag: Gem
kind Beast: owl, fox
kind Sight: Beast, tree
table beast.gem:
  owl: red
  fox: blue
table suit.sight:
  hearts: owl
  spades: tree
card Deed:
  suit: Suit
place deed.coins: Coin
track debt: 0 to 9 = 0
track rival: Player or none = none
track player.team: Suit or none = none
track player.has_folded: yes or no = no
rule feed(player):
  written "feed {player}"
  add 1 to player.wins
rule sell(deed):
  written "sell {deed}"
  move deed.coins to pot
track deed.wear: 0 to 9 = 0
define aces = [Card(hearts, 1), Card(spades, 1)]
define suit.emblem = Card(suit, 3)
action tip:
  pay 1 coin from your.coins to pot
action bow:
  shuffle deck
action duel:
  choose foe in others where foe.wins > 2
  add 1 to foe.wins
"""


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (
            "choose suit where suit.sight is a beast\nmove 2 of suit.sight.gem from bag to bag",
            "2 gems matching that beast's gem",
        ),
        (
            "shuffle deck, if you.is_asleep or leader.is_asleep",
            "If you or the leader is asleep, shuffle the deck.",
        ),
        (
            "shuffle deck, if not you.is_asleep or not leader.is_asleep",
            "If you are not asleep or the leader is not asleep, shuffle the deck.",
        ),
        ("shuffle deck, if your.wins is 9", "If you have 9 wins,"),
        ("shuffle deck, if count(everyone) is 1", "If only one player is left in the game,"),
        ("shuffle deck, if count(everyone) < players", "If at least one player is out of the game"),
        ("shuffle deck, if leader.team is your.team", "the leader's team is the same as yours,"),
        ("choose 2 cards in your.hand\nlet a = first of cards\nlet b = last of cards\n"
         "swap a with b", "Swap the two cards."),
        ("choose old in bag\nchoose new in bag\nrequire other: new is not old\nswap old with new",
         "The new gem must not be the same colour as the old gem."),
        ("choose gem in [red, blue]\nmove gem to bag", "Put 1 of that gem in the bag."),
        ("set target to 0\nset rival to none", "Reset the target and the rival."),
        ("set target to 0\nset debt to 1", "Set the target to 0. Set the debt to 1."),
        (
            "remove each card where card.suit is hearts\n"
            "remove each deed where deed.suit is hearts",
            "Remove from the game the cards and deeds whose suit is hearts.",
        ),
        (
            "remove each card where card.suit is hearts\n"
            "remove each deed where deed.suit is spades",
            "whose suit is hearts. Remove from the game the deeds whose suit is spades.",
        ),
        ("shuffle deck, until target is 1", "Keep shuffling the deck until the target is 1."),
        ("for each player in others:\n  do feed(player)",
         "Going clockwise, feed each other player."),
        ("for each deed:\n  do sell(deed)", "For each deed in turn, sell it."),
        (
            "set target to sum(2 * deed.coins for each deed where deed.suit is hearts)",
            "Set the target to 2 for each coin on the deeds whose suit is hearts.",
        ),
        (
            "take turns from your.next, once each:\n  may bow\nmay bow",
            "starting with the player on your left and going clockwise, so that you come last.",
        ),
        (
            "at the same time, among [you, leader]:\n  must bow\nmay bow",
            "without seeing each other's choices, you and the leader must each bow.",
        ),
        (
            "must duel, if possible\nmay duel",
            "If there is another player who has more than 2 wins, you must duel.",
        ),
        ("set leader to your.next.next", "The player two seats to your left becomes the leader."),
        (
            "must bow, exactly count(your.coins) times\nmay bow",
            "as many times as you have coins when this step begins.",
        ),
        ("may tip, repeatedly\nmay tip", "again and again, for as long as you have coins."),
        ("for each deed where deed.suit is hearts:\n  set deed.wear to 0", "set its wear to 0."),
        (
            "let mine = [suit.emblem for each suit where suit.emblem is in your.hand]\n"
            "shuffle deck\nmove mine to deck",
            "Find the cards in your hand, in the order of their suits, and call these the mine.",
        ),
        ("choose best in aces\nmove aces - [best] to your.hand", "Put the other ace in your hand."),
        (
            "set target to 2 * count(your.hand) * (players - 1)",
            "2 for each card in your hand, multiplied by 1 or 2 (with 2 or 3 players).",
        ),
        (
            "shuffle deck, if any(player.coins is empty and player.wins is 0 for each player)",
            "If a player has no coins and no wins,",
        ),
        ("do feed(you)\ndo feed(leader)", "Feed yourself. Feed the leader."),
        ("set your.team to hearts", "Join hearts."),
        ("set you.has_folded to yes", "You have now folded."),
        ("set you.has_folded to no", "You now count as not having folded."),
    ],
)  # fmt: skip
def test_lines(lines, words):
    assert words in acted(lines, MORE)


def test_a_track_that_lasts_for_one_step():
    action = (
        "action act:\n  step owing:\n    set debt to 5\n    shuffle deck\n"
        "    finally:\n      set debt to 0\n"
    )
    wording = english(TABLE + MORE + action)
    assert str(passage(wording, "debt")) == (
        "During the step “Owing” of “Act”, the debt is 5. At any other time it is 0."
    )
    assert str(passage(wording, "act")) == "Owing. Shuffle the deck."
    assert "even if this was cut short" in printed(checked(TABLE + MORE + action[:-2] + "1\n"))


def test_being_the_lowest_is_having_nothing_lower():
    more = "define card.is_lowest = all(card.value <= other.value for each other in deck)\n"
    wording = english(f"{TABLE}{more}action act:\n  shuffle deck\n")
    assert str(passage(wording, "is_lowest")).endswith("if no card in the deck has a lower value.")


def test_how_deep_a_rule_may_nest_is_a_limit_for_programs():
    said = printed(checked(TABLE + "action act, nested at most 3 times:\n  shuffle deck\n"))
    assert "at most 3 uses of it can be under way at once" in said


def test_a_flag_says_how_it_starts():
    wording = english(TABLE + "action act:\n  shuffle deck\n")
    assert str(passage(wording, "is_asleep")) == (
        "Keep track of whether each player is asleep. At the start, no player is asleep."
    )


def test_the_first_time_is_an_exception_to_the_order():
    lines = "case first, if is_new:\n  set is_new to no\notherwise:\n  shuffle deck"
    assert acted(lines, "track is_new: yes or no = yes\n") == (
        "Shuffle the deck, unless the game is new (which happens only once)."
    )


def test_drawing_until_a_card_fits():
    said = acted(
        "repeat:\n  let card = top of deck\n"
        "  case keeper, if card.value is 3:\n    move card to your.hand\n    end act\n"
        "  case red, if card.suit is hearts:\n    move card to hearts.pile\n"
        "  otherwise:\n    remove card"
    ).split("\n")
    assert said[0] == "1. Draw the top card of the deck."
    assert said[-1].endswith("from the game. Then start again with the next card.")
    assert "again" not in said[2]


def test_rules_that_only_cards_call_share_a_table(tmp_path):
    (tmp_path / "luck.csv").write_text("id,effect,n\na,win,1\nb,mix,0\nc,aim,2\n", encoding="utf-8")
    more = (
        'card Luck from "luck.csv":\n  effect: rule, from columns [effect, n]\n'
        'rule win(n: 0 to 3):\n  written "celebrate"\n  add 1 to your.wins\n  ruling "Always."\n'
        'rule mix:\n  written "shuffle the deck"\n  shuffle deck\n'
        'rule aim(n: 0 to 3):\n  written "aim for {n}"\n  set target to n\n'
        "action act:\n  choose luck\n  do luck.effect\n"
    )
    said = printed(checked(TABLE + more, path=tmp_path / "game.rules"))
    table = said[said.index("What the cards say") :].split("\n")
    assert table[1] == "The card says | What you do"
    assert table[2].startswith("Celebrate. | ")
    assert table[2].endswith("Gain 1 win.")
    assert table[3].startswith("Aim for ")
    assert table[4] == "Ruling: Always."


def test_a_table_with_a_phrase_is_headed_by_it():
    more = 'table suit.victim:\n  written "the suit that {suit} beats"\n  hearts: spades\n'
    said = str(passage(english(f"{TABLE}{more}action act:\n  shuffle deck\n"), "victim"))
    assert said.startswith("The suit that each suit beats\nSuit | Beats\n")


def test_an_action_in_steps_is_one_sentence_in_an_example():
    more = (
        "action act, in steps:\n  choose friend in others\n  choose some gifts in your.hand\n"
        "  choose tip in 0 to 3\n  move gifts to friend.hand\n"
        'example "Gifts":\n  must act\n  play act(player_2)\n  play hearts_1\n  play done\n'
        "  play 2\n  expect target is 0\n"
    )
    assert str(passage(english(TABLE + more), "Gifts")) == (
        "Player 1 acts, choosing player 2 as the friend, the 1 of hearts as the gifts and 2 as "
        "the tip. As a result, the target is 0."
    )
