"""Makes up small games that use every part of the core: a way to choose in, rules and a sheet out.

In a pattern, `<n>` stands for an expression of the sort `n`, and `<n:card>` for one that may also
mention the variable `card`, which the pattern binds.
"""

import re

VARIABLES = {"card": "card", "cell": "cell", "player": "player", "k": "n", "cube": "cube"}

# For each sort: the patterns that end an expression, and those that go deeper.
EXPRESSIONS = {
    "n": (
        ["0", "1", "2", "3", "(0 - 7)", "tally", "your.points", "count(your.cubes)", "players"],
        [
            "(<n> + <n>)", "(<n> - <n>)", "(<n> * <n>)", "(<n> mod 5)", "(<n> mod (0 - 3))",
            "half(<n>)", "(<n> mod (tally - 4))", "<player>.points", "count(<cards>)",
            "count(<cells>)", "count(<numbers> + [0])", "sum(<numbers>)", "max(<numbers> + [0])",
            "min(<numbers> + [9])", "longest_line(<cells>)", "<card>.worth", "<cell>.row",
            "<cell>.row_from(<player>)", "sum(card.value for each card in <cards>)",
            "sum(<n:card> for each card in <cards>)", "sum(<n:player> for each player)",
            "either(<truth>, <n>, <n>)", "weight(<cards>)", "<player>.luck", "distance(<n>, <n>)",
            "((tally * 2_000_000_000_000_000_000) mod 7)", "(first of (<numbers> + [1]))",
            "(last of ([2] + <numbers>))", "count(each cube in <player>.cubes where <truth:cube>)",
        ],
    ),
    "truth": (
        ["(tally > 2)", "(your.points is 0)", "(deck is empty)", "(you is player_1)"],
        [
            "(<n> < <n>)", "(<n> is <n>)", "(<n> >= 2)", "(not <truth>)", "(<truth> and <truth>)",
            "(<truth> or <truth>)", "(<cell> is empty)", "(<cell> is full)", "(<cell> is <cell>)",
            "(<cell>.owner is <player>)", "(<cell>.owner is not <player>)",
            "(<cell> is in <cells>)",
            "(<cell>.toward(north) is <cell>)", "(<cell>.toward(east).owner is <player>)",
            "(<card>.suit is red)", "(<card>.suit is <card>.suit)", "(<card> is <card>)",
            "(<card> is in <cards>)", "(<card>.holder is <player>)", "(<n> is in <numbers>)",
            "(<cards> is empty)", "(count(<cells>) > 0)", "(<cards> is <cards>)",
            "(<cells> is <cells>)", "(<numbers> is <numbers>)", "(longest_line(<cells>) >= 3)",
            "(longest_line(<cells>) < 2)", "any(<truth:card> for each card in <cards>)",
            "all(<truth:cell> for each cell in <cells>)", "any(<truth:player> for each player)",
            "all(<truth:k> for each k in <numbers>)", "(<player> is <player>)",
            "any(column is full for each column in board.columns)", "(<player> can settle)",
        ],
    ),
    "player": (["you", "player_1", "player_2"], ["<player>.next", "(first of best)"]),
    "cube": (["pink", "grey"], []),
    "card": (
        ["(first of table)", "(top of heap)"],
        ["(first of <cards>)", "(last of <cards>)", "(bottom of heap)"],
    ),
    "cell": (
        ["Cell(1, 1)", "spot"], ["(first of (<cells> + [spot]))", "(last of ([spot] + <cells>))"],
    ),
    "cards": (
        ["table", "heap", "your.hand", "kept"],
        [
            "(each card in <cards> where <truth:card>)", "(each card where <truth:card>)",
            "(<cards> + <cards>)", "(<cards> - <cards>)", "reds(<cards>)", "pile_for(<truth>)",
        ],
    ),
    "cells": (
        ["your.land", "spot.neighbours", "(each cell where cell is empty)"],
        [
            "(each cell where <truth:cell>)", "(each cell in <cells> where <truth:cell>)",
            "<cell>.neighbours", "<cell>.ray(north_east)", "<cell>.ray(south)", "<player>.land",
            "(<cells> - <cells>)", "<cell>.toward(<player>.forwards)",
        ],
    ),
    "numbers": (
        ["[3, 1, 3]", "(1 to tally)", "(0 to your.points)"],
        [
            "[<n>, <n>]", "((<n> mod 4) to (<n> mod 6))", "(<numbers> + <numbers>)",
            "[<n:card> for each card in <cards>]", "(each k in <numbers> where <truth:k>)",
            "[<n:player> for each player]", "span(<truth>)",
        ],
    ),
}  # fmt: skip

# Each is a line or a block, and the variable that it binds for the lines after it.
HEADS = [
    ("choose card in your.hand", "card"), ("choose card in <cards> where <truth:card>", "card"),
    ("choose card in your.next.hand", "card"), ("choose card in deck", "card"),
    ("choose cell in <cells>", "cell"), ("choose cell where <truth:cell>", "cell"),
    ("choose k in <numbers>", "k"), ("choose k in 0 to 40 + tally, suggesting [1, 50]", "k"),
    ("choose side_card in table", None), ("choose cell in spot.neighbours", "cell"),
    ("choose player in others", "player"), ("choose cube in bag", "cube"),
    ("require sound: <truth>", None), ("require proper, if possible: <truth>", None),
    ("choose 2 cards in your.hand", None), ("choose up to 2 cubes in bag", None),
    ("choose up to 2 cells in spot.neighbours", None), ("pay 1 pink from your.cubes to bag", None),
    ("pay 1 pink from bag to dish", None),
]  # fmt: skip

EFFECTS = [
    "set tally to <n> mod 10", "set your.points to <n> mod 7", "add 1 to <player>.points",
    "set spot to <cell>", "set kept to reds(table)", "roll tally",
    "set tally to random(<numbers> + [1]) mod 10",
    "deal up to 2 from deck to <player>.hand", "deal up to 1 from deck to table",
    "deal 1 from heap to table", "fill shelf from deck", "move shelf to heap",
    "roll (each k in dice where k < tally) in dice\nset tally to sum(dice) mod 10",
    "subtract <cards> from kept", "subtract <cards> from kept, as far as possible",
    "move <cards> to heap", "move <cards> to bottom of deck", "move <cards> to <player>.hand",
    "move <cards> to heap, ordered by highest card.value", "move heap to deck\nshuffle deck",
    "move each card to deck\nshuffle deck", "shuffle deck",
    "reveal your.hand to <player>",
    "reveal top of deck, if deck is not empty",
    "move random(your.hand) to table, if your.hand is not empty",
    "swap first of your.hand with first of your.next.hand, "
    "if your.hand is not empty and your.next.hand is not empty",
    "swap top of deck with top of heap, if deck is not empty and heap is not empty",
    "let goal = <cell>\nmove your.stone to goal, if goal is empty",
    "move each stone in <cell> to box",
    "move 2 pink from bag to your.cubes, as far as possible", "move your.cubes to bag",
    "remove first of table, if table is not empty",
    "for each cell in <cells>:\n  move your.stone to cell, if cell is empty and <truth:cell>",
    "for each card in <cards>:\n  set tally to (tally + <n:card>) mod 10",
    "case first_way, if <truth>:\n  set tally to 1\notherwise:\n  set spot to <cell>",
    "repeat, until <truth>, at most 3 times:\n  roll tally",
    "at the same time:\n  choose card in your.hand, if possible\n  move card to your.gift",
    "for each player:\n  move player.gift to player.next.hand",
]  # fmt: skip

RULES = """\
game "Made up":
  players {players}

kind Pips: 1 to 4
kind Suit: red, green, blue
card Card from "cards.csv":
  suit: Suit
  value: 0 to 9
piece Stone: 300 for each player
piece Cube: 4 pink, 3 grey
grid board of {board}: Stone

place deck: Card, face down
place heap: Card, in order
place table: Card
place bag: Cube
place dish: Cube, holds 2
place shelf: Card, holds 2
place player.hand: Card{secret}
place player.gift: Card{secret}
place player.cubes: Cube
track tally: 0 to 9 = 2
track spot: Cell = Cell(1, 2)
track dice: 3 of Pips = [1, 2, 2]
track kept: some Card = []
track player.points: 0 to 12 = 0

define half(k: -1000000000 to 1000000000) = k / 2, rounded down
define card.worth:
  case nothing_there, if card.suit is green: 0
  otherwise: 4
define player.land = each cell where cell.owner is player
define player.luck = count(player.land) + player.points
define reds(cards: some Card) = each card in cards where card.suit is red
define weight(cards: some Card) = sum(card.value for each card in cards)
define either(flag: yes or no, one: -1000000000 to 1000000000, other: -1000000000 to 1000000000):
  case so, if flag: one
  otherwise: other
define pile_for(flag: yes or no):
  case so, if flag: each card in heap
  otherwise: each card in table
define span(flag: yes or no):
  case so, if flag: (2 to tally)
  otherwise: [5, 4]
ranking best of player:
  highest player.points
  then lowest count(player.hand)

setup:
  move each card to deck
  move each cube to bag
  shuffle deck
  deal 2 from deck to heap
  deal 2 from deck to table
  for each player:
    deal 2 from deck to player.hand
    move player.stone to random(each cell where cell is empty)

play:
  take turns, at most 12 times:
    {ask}

menu act:
  offer settle
{offers}

action settle:
  choose cell in your.land where cell.row > 1 or tally > 3
  set spot to cell

{actions}

ending crowded: any(longest_line(player.land) >= 4 for each player)
winner:
  highest player.luck
sometimes "A high tally": tally > 6
always "A modest score": all(player.points < 9 for each player)
"""

BOARDS = ["3 by 3", "4 by 3", "1 by 5", "8 by 8", "9 by 8", "17 by 16"]
DECKS = [12, 20, 66, 270]


def is_wide(head):
    """Two such choices in one head give more moves than the interpreter can word in a test."""
    return any(part in head for part in ("deck", "cell where", " in <c", "2 cards", "0 to 40"))


class Maker:
    def __init__(self, choose):
        self.choose = choose

    def fill(self, pattern, names, depth):
        def hole(match):
            return self.expression(match[1], (*names, match[2]) if match[2] else names, depth)

        return re.sub(r"<(\w+)(?::(\w+))?>", hole, pattern)

    def expression(self, sort, names, depth):
        ends, deeper = EXPRESSIONS[sort]
        own = [name for name in names[-2:] if VARIABLES[name] == sort]
        if own and self.choose(range(4)):
            return self.choose(own)
        if depth <= 0 or not deeper or not self.choose(range(5)):
            return self.choose(ends)
        # A name cannot be bound again while it is in use.
        free = [one for one in deeper if not any(f"each {name} " in one for name in names)]
        return self.fill(self.choose(free), names, depth - 1)

    def action(self, number):
        lines, names, used = [], (), set()
        for _ in range(self.choose(range(4))):
            pattern, name = self.choose(HEADS)
            is_too_wide = any(map(is_wide, used)) and is_wide(pattern)
            if name not in names and pattern not in used and not is_too_wide:
                used.add(pattern)
                lines.append(self.fill(pattern, names, 2))
                names += (name,) if name else ()
        for at in range(1 + self.choose(range(3))):
            effect = self.fill(self.choose(EFFECTS), names, 3)
            lines += [f"step part_{at}:", *("  " + line for line in effect.splitlines())]
        return "\n  ".join([f"action deed_{number}:", *lines])

    def sheet(self):
        size, copies = self.choose(DECKS), self.choose([1, 2])
        rows = [
            f"c{n},{('red', 'green', 'blue')[n * n % 7 % 3]},{n * 7 % 10},{copies}"
            for n in range(size // copies)
        ]
        return "\n".join(["id,suit,value,copies", *rows, ""])

    def rules(self):
        count = 1 + self.choose(range(4))
        return RULES.format(
            players=self.choose([2, 3]),
            board=self.choose(BOARDS),
            secret=self.choose([", seen by owner", ""]),
            ask=self.choose(["may act", "must act, if possible", "must act"]),
            offers="\n".join(f"  offer deed_{number}" for number in range(count)),
            actions="\n\n".join(map(self.action, range(count))),
        )
