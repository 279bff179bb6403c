"""Runs the command line as its own tests do, and keeps saved progress out of the user's cache."""

import pytest

from cli.conftest import run, write
from rulespec.playtest import journal

__all__ = ["run", "write"]


@pytest.fixture(autouse=True)
def journals(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "folder", lambda: tmp_path / "journals")
    return tmp_path / "journals"
