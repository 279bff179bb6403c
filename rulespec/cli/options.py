"""The arguments and options that commands share, and the game that they name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rulespec.cli import completing

if TYPE_CHECKING:
    from rulespec.game import Game

GAME_HELP = "A .rules file, a folder with a game.rules, or a name from `rulespec list`."


def game_argument(metavar: str = "GAME", text: str = GAME_HELP) -> Any:
    return typer.Argument(metavar=metavar, help=text, autocompletion=completing.games)


GameName = Annotated[str, game_argument()]
Players = Annotated[
    int | None, typer.Option("--players", metavar="N", help="The number of players.")
]
Variants = Annotated[
    list[str] | None,
    typer.Option(
        "--with",
        metavar="VARIANT",
        help="Add a variant: a file, or the name of one beside GAME.",
        autocompletion=completing.variants,
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change one of the game's settings."),
]
Seed = Annotated[
    int | None, typer.Option("--seed", metavar="S", help="The same seed gives the same games.")
]
EngineName = Annotated[
    Literal["interpreter", "native"] | None,
    typer.Option("--engine", metavar="ENGINE", help="interpreter or native."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def settings_of(pairs: list[str] | None) -> dict[str, str]:
    from rulespec_compiler.diagnostics import UsageError

    settings = {}
    for pair in pairs or ():
        name, _, value = map(str.strip, pair.partition("="))
        if not (name and value):
            raise UsageError(f"`--set` takes NAME=VALUE, such as `round_limit=5`, not `{pair}`.")
        settings[name] = value
    return settings


def open_game(
    game: str,
    players: int | None = None,
    variants: list[str] | None = None,
    settings: list[str] | None = None,
    engine: str | None = None,
) -> Game:
    from rulespec.game import load

    return load(game, players, variants or (), settings_of(settings), engine)
