"""The smallest games that show what a command does."""

RACE = """\
game "Race":
  players 2 to 4
setting goal: 1 to 20 = 5
track player.steps: 0 to 21 = 0
play:
  take turns:
    must walk
action walk:
  choose stride in 1 to 2
  add stride to your.steps
ending home: any(player.steps >= goal for each player)
winner:
  highest player.steps
"""

SHORT_DECK = """\
game "Short deck":
  players 2 to 4
card Gem: ruby, opal, jade
place deck: Gem, face down
place player.hand: Gem, seen by owner
setup:
  move each gem to deck
  shuffle deck
play:
  take turns, once each:
    must dig
action dig:
  deal 1 from deck to your.hand
winner:
  highest count(player.hand)
  ruling "A tie is shared."
"""


def variant(*changes, of="game.rules"):
    return f'variant "Mine" of "{of}":\n' + "".join(f"  {change}\n" for change in changes)
