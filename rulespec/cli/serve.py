"""`rulespec serve`: the workbench, in a browser on this computer."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulespec.cli import options
from rulespec.cli.options import AsJson, GameName, Players, Settings, Variants

if TYPE_CHECKING:
    from rulespec.workbench.project import Project

_FOLDER_HELP = "Where your variant of a bundled game is saved. The default is my-GAME."


def serve(
    game: GameName,
    players: Players = None,
    variants: Variants = None,
    settings: Settings = None,
    folder: Annotated[Path | None, typer.Option(metavar="FOLDER", help=_FOLDER_HELP)] = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The default is any free one.")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    as_json: AsJson = False,
) -> None:
    """Edit, read, play and print a game in your browser.

    \b
    Examples:
      rulespec serve my-game
      rulespec serve cathood --players 3 --folder house-rules
    """
    import contextlib
    import sys
    import threading
    import webbrowser

    from rulespec.cli import output
    from rulespec.workbench.bench import Bench
    from rulespec.workbench.server import Server

    project = open_project(game, players, variants or [], options.settings_of(settings), folder)
    server = Server(Bench(project), port)
    if as_json:
        output.emit({"address": server.address, "folder": str(project.folder.home)})
    else:
        output.say(f"The workbench is at {server.address}")
        output.say(f"It saves in {project.folder.home}. Ctrl-C stops it.")
    sys.stdout.flush()
    if browser:
        threading.Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt):
        server.run()


def open_project(
    game: str,
    players: int | None,
    variants: list[str],
    settings: dict[str, str],
    folder: Path | None,
) -> Project:
    """Mistakes in the rules are for the page to show. Only a wrong call is refused."""
    import contextlib

    from rulespec import catalog
    from rulespec.cli.new import first_variant
    from rulespec.game import Rulebase, load
    from rulespec.workbench.folder import is_shipped
    from rulespec.workbench.project import Project
    from rulespec_compiler.diagnostics import RulesError, UsageError

    main, blank = catalog.find_game(game), None
    try:
        base = Rulebase(main, variants)
        paths = list(base.variants)
        with contextlib.suppress(RulesError):
            base.game(players, settings)
    except RulesError:
        paths = [catalog.find_variant(name, [main.parent]) for name in variants]
    if is_shipped(main):
        name = catalog.name_of(main) or main.stem
        folder = folder or Path(f"my-{name.replace('/', '-')}")
        if is_shipped(folder):
            raise UsageError("A variant cannot be saved among the bundled games. Give `--folder`.")
        main, blank = folder / catalog.MAIN, (main, first_variant(load(main), folder))
    elif folder:
        raise UsageError("`--folder` is for a bundled game. Your own is saved where it is.")
    return Project(main, paths, players, settings, blank)
