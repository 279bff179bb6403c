"""Ways to find faults in a game. One check, one file."""
