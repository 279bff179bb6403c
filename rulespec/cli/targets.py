"""`rulespec targets`: every name in a game that a variant can change, with its English."""

from __future__ import annotations

from typing import Annotated

import typer

from rulespec.cli import options
from rulespec.cli.options import AsJson, GameName, Players, Settings, Variants


def targets(
    game: GameName,
    word: Annotated[
        str, typer.Argument(metavar="[WORD]", help="Only the names that contain this.")
    ] = "",
    every_line: Annotated[
        bool, typer.Option("--all", help="Also prose, and lines with no name.")
    ] = False,
    players: Players = None,
    variants: Variants = None,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """List every name that a variant can change.

    \b
    Examples:
      rulespec targets cathood
      rulespec targets cat-opoly rent --all
    """
    import shutil
    import textwrap

    from rulespec.cli import output
    from rulespec.english.wording import English
    from rulespec.scene import Stage, wording
    from rulespec_compiler.variants import targets as find_targets

    loaded = options.open_game(game, players, variants, settings)
    english, facts = English(loaded.rules, loaded.folder), Stage(loaded.rules).facts
    things = {
        f"{thing.kind.name}.{thing.name}": thing.face
        for thing in loaded.rules.world.things
        if thing.kind
    }
    found = []
    for target in find_targets(loaded.assembled):
        is_named = target.named and target.sort not in ("ruling", "prose")
        if (is_named or every_line) and word.casefold() in target.path.casefold():
            if target.sort in ("member", "row"):
                thing = things.get(target.path)
                name = english.names.thing(thing) if thing else ""
                fields = wording.facts(facts.fields(thing)) if thing else ""
                found.append((target, f"{name}: {fields}" if fields else name))
            else:
                found.append((target, english.describe(target.span) or ""))
    if as_json:
        rows = [
            {"name": one.path, "sort": one.sort, "english": said}
            | {"file": one.span.source.path, "line": one.span.line}
            for one, said in found
        ]
        output.emit({"targets": rows})
        return
    width = max(min(shutil.get_terminal_size((100, 24)).columns, 100), 40)
    for target, text in found:
        indent = "  " * min(target.depth, 8)
        heading = f"{indent}{target.path}  ({target.sort})"
        if "\n" not in text and len(heading) + len(text) + 2 <= width:
            output.say(f"{heading}  {text}".rstrip())
            continue
        output.say(heading)
        for line in text.split("\n"):
            margin = indent + " " * (4 + len(line) - len(line.lstrip()))
            for part in textwrap.wrap(line.strip(), max(width - len(margin), 20)):
                output.say(margin + part)
    if not found:
        output.say(f"{loaded.title} has no name with `{word}` in it.")
