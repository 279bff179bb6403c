"""Plays a game to find its faults: at random, steered toward what is new, or completely."""
