"""The small typed language that engines run."""
