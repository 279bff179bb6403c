"""Settings for the whole suite."""

from hypothesis import settings

# The same examples on every run, and none that fails because the machine is busy.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")
