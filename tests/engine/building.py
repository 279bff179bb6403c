"""Small games for the engine's tests, and ways to play them."""

import functools
import random
import textwrap

from rulespec.engine import Engine
from rulespec_compiler.graph import lower
from rulespec_compiler.semantics import check
from rulespec_compiler.syntax import parse_text


@functools.cache
def build(text, players=None, examples=False):
    file = parse_text(textwrap.dedent(text).lstrip("\n"), "test.rules")
    return Engine(lower(check(file, players), examples=examples))


def play(state, action, *values):
    state.apply(state.move(action, *values))
    return state


def positions(engine, seed, **options):
    """Every position of a random game, the last one included."""
    state, chooser = engine.start(seed=seed, **options), random.Random(seed)
    while not state.is_over:
        yield state
        moves = [move for move, _ in state.outcomes()] or state.moves()
        state.apply(chooser.choice(moves))
    yield state


def finished(engine, seed, **options):
    *_, state = positions(engine, seed, **options)
    return state


def cards(state, seat, place):
    return state.view(seat)["places"][place]["cards"]


def texts(state, **options):
    return [str(move) for move in state.moves(**options)]


KUHN = """
game "Kuhn poker":
  players 2
card Card: jack, queen, king
piece Chip: 4
place deck: Card, face down
place pot: Chip
place player.hand: Card, seen by owner, holds 1
place player.chips: Chip
track player.has_folded: yes or no = no
setup:
  move each card to deck
  shuffle deck
  for each player:
    deal 1 from deck to player.hand
    move 1 chip to player.chips
    move 1 chip to pot
play:
  take turns, once each, until pot > 2:
    may bet
  step showdown, if not any(player.has_folded for each player):
    for each player:
      reveal player.hand
  move pot to (first of best_hand).chips
action bet:
  pay 1 from your.chips to pot
  ask your.next to answer_the_bet
menu answer_the_bet:
  offer fold
  offer call
action fold:
  set you.has_folded to yes
action call:
  pay 1 from your.chips to pot
ranking best_hand of player:
  prefer not player.has_folded
  then highest player.hand
winner:
  highest player.chips
"""

AUCTION = """
game "Auction":
  players 2
track top_bid: 0 to 1_000_000_000_000 = 0
track die: 1 to 6 = 1
track player.luck: 0 to 99 = 0
play:
  take turns, exactly 4 times:
    may bid
    roll die
    add die to your.luck
action bid:
  choose amount in top_bid + 1 to 1_000_000_000_000, suggesting [top_bid + 1, top_bid + 10]
  require not_unlucky: amount is not 13
  set top_bid to amount
winner:
  highest player.luck
"""

SPIES = """
game "Spies":
  players 3
kind Rank: 1 to 4
kind Suit: sun, moon, star
card Card:
  suit: Suit
  rank: Rank
place deck: Card, face down
place discards: Card
place player.hand: Card, seen by owner
place player.stash: Card, seen by owner
setup:
  move each card to deck
  shuffle deck
  for each player:
    deal 3 from deck to player.hand
play:
  take turns, exactly 6 times:
    may act
  at the same time:
    may hide
    may hide
  take turns, once each:
    may act
menu act:
  offer discard
  offer hide
  offer peek
  offer look
  offer steal
  offer bury
  offer mix
action discard:
  choose card in your.hand
  move card to discards
action hide:
  choose card in your.hand
  move card to your.stash
action peek:
  reveal top of deck to you
action look:
  choose rival in others
  reveal rival.hand to you
action steal:
  choose rival in others
  choose card in rival.hand
  move card to your.hand
action bury:
  choose card in discards
  move card to bottom of deck
action mix:
  shuffle deck
winner:
  highest count(player.stash)
"""
