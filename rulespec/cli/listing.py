"""`rulespec list`: the bundled games and their variants."""

from __future__ import annotations

from pathlib import Path

from rulespec.cli.options import AsJson


def list_games(as_json: AsJson = False) -> None:
    """List the bundled games and their variants.

    \b
    Examples:
      rulespec list
      rulespec list --json
    """
    from rulespec import catalog
    from rulespec.cli import output

    titles = {name: _title(file) for name in catalog.names() if (file := catalog.bundled(name))}
    if as_json:
        games = catalog.games().items()
        output.emit({"games": [{"name": n, "title": titles[n], "variants": v} for n, v in games]})
        return
    width = max(map(len, titles), default=0) + 4
    for name, title in titles.items():
        output.say(f"{'  ' * ('/' in name) + name:{width}}{title}")


def _title(file: Path) -> str:
    from rulespec_compiler.syntax import nodes, parse_file

    lines = parse_file(file).lines
    return next((one.title for one in lines if isinstance(one, nodes.Game | nodes.Variant)), "")
