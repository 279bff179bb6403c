"""Games that compile at once."""

BISCUITS = """\
game "Last Biscuit":
  players 2

setting biscuits: 5 to 40 = 9
piece Biscuit: biscuits
place tin: Biscuit
track player.took_the_last: yes or no = no

setup:
  move each biscuit to tin

play:
  take turns, until tin is empty:
    must take_biscuits

action take_biscuits:
  choose handful in 1 to 3
  pay handful from tin to box
  set you.took_the_last to tin is empty

winner:
  prefer player.took_the_last
"""

OVERFLOWING = BISCUITS.replace("  set you.", "  add 1 to crumbs\n  set you.") + (
    "\ntrack crumbs: 0 to 4 = 0\n"
)


def written(tmp_path, text):
    file = tmp_path / "biscuits" / "game.rules"
    file.parent.mkdir()
    file.write_text(text)
    return file
