"""What the static checks can know about a game. Every answer errs on the side of "it can"."""
