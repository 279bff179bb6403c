"""What the shell offers at a Tab: the start of a word in, the words that it could become out.

Where nothing is offered, the shell falls back on the names of files.
"""

from __future__ import annotations

import contextlib
import glob
import os

import typer


def games(incomplete: str) -> list[str]:
    """Bundled names would hide the user's own files, so those that fit come with them."""
    from rulespec import catalog

    bundled = [name for name in catalog.names() if name.startswith(incomplete)]
    paths = glob.glob(f"{glob.escape(incomplete)}*") if bundled else []
    return bundled + sorted(
        path for path in paths if path.endswith(".rules") or os.path.isdir(path)
    )


def variants(context: typer.Context, incomplete: str) -> list[str]:
    from rulespec import catalog
    from rulespec_compiler.diagnostics import UsageError

    # While an option still lacks its value, the arguments before it are left unread.
    for game in filter(None, [context.params.get("game"), *context.args]):
        with contextlib.suppress(UsageError):
            return catalog.rules_in(catalog.find_game(game).parent)
    return []


def codes() -> list[str]:
    from rulespec.checks import reference

    return list(reference.codes())
