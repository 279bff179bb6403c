"""Calls the command line in this process, and gives what a program that ran it would get."""

import contextlib
import io
import json
import shlex

from rulespec import cli


def call(line):
    """The JSON object, with the exit status as its `status`."""
    said = io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(io.StringIO()):
        status = cli.run([*shlex.split(line), "--json"])
    return {"status": status, **json.loads(said.getvalue())}
