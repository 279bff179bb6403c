"""`rulespec new`: a small working game to edit, or a variant of another. Nothing is overwritten."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulespec.cli import completing
from rulespec.cli.options import AsJson

if TYPE_CHECKING:
    from rulespec.game import Game


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put game.rules.")],
    base: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="GAME",
            help="Start a variant of this game.",
            autocompletion=completing.games,
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Start a game, or a variant of one.

    \b
    Examples:
      rulespec new my-game
      rulespec new house-rules --from cat-opoly
    """
    from importlib import resources

    from rulespec import catalog, files
    from rulespec.cli import output
    from rulespec.game import load
    from rulespec_compiler.diagnostics import UsageError

    file = folder / catalog.MAIN
    if os.path.lexists(file):
        raise UsageError(f"`{file}` is already there, and is not replaced. Choose another folder.")
    if base is None:
        text = resources.files(__package__).joinpath("starter.rules").read_text("utf-8")
    else:
        text = first_variant(load(base), folder)
    files.write(file, text)
    if as_json:
        output.emit({"file": str(file)})
        return
    output.say(f"Wrote {file}. Edit it, then try:")
    for words in (["check", folder], ["play", folder], ["book", folder, "-o", "rules.html"]):
        output.say(f"  {output.command(*words)}")


def first_variant(game: Game, folder: Path) -> str:
    """The text of a variant that changes nothing yet, for the game.rules of the folder."""
    return "".join(f"{line}\n" for line in _variant(game, folder.resolve()))


def _variant(game: Game, folder: Path) -> Iterator[str]:
    import re
    import textwrap

    from rulespec import catalog
    from rulespec_compiler.diagnostics import UsageError
    from rulespec_compiler.syntax import nodes, version
    from rulespec_compiler.variants import targets

    main = game.base.path.resolve()
    base = catalog.name_of(main)
    if base is None or os.path.lexists(folder / base.partition("/")[0]):
        base = Path(os.path.relpath(main, folder)).as_posix()
    if re.search('["“”\n\ud800-\udfff]', base):
        raise UsageError(f"A rules file cannot name `{base}`. Rename it with plain letters.")
    title = " ".join(re.findall(r"[^\W_]+", folder.name)) or "House rules"
    found = [one for one in targets(game.assembled) if one.named]
    settings = [one for one in found if isinstance(one.line, nodes.Setting) and not one.depth]
    actions = [one.path for one in found if one.sort == "action"]
    yield "# To see every name that can be changed, with its rule in English:  rulespec targets ."
    yield ""
    yield from (version.LINE, "")
    yield f'variant "{title[0].upper()}{title[1:]}" of "{base}":'
    yield "  > Say here how this differs from the usual game."
    if settings:
        yield from ("", "  # Its settings, as they are now. Take away a # and change the value.")
    for one in settings:
        assert isinstance(one.line, nodes.Setting)
        yield f"  # set {one.path} to {one.line.value.span.text}    # {one.line.type.span.text}"
    action = actions[0] if actions else "NAME"
    menus = [one.path for one in found if one.sort == "menu"]
    menus.sort(key=lambda menu: -sum(one.path.startswith(f"{menu}.") for one in found))
    yield from (
        "",
        "  # Anything with a name can be added to, replaced or removed. For example:",
        f"  # add after {action}:",
        "  #   do nothing",
        f"  # replace {action}:",
        "  #   do original",
        "  # remove NAME",
        *([f"  # add to {menus[0]}:", "  #   offer take_a_nap"] if menus else []),
        "",
    )
    for sort, heading in _HEADINGS.items():
        names = ", ".join(one.path for one in found if one.sort == sort)
        lines = textwrap.wrap(f"{heading}: {names}", 94, subsequent_indent="  ") if names else []
        yield from (f"  # {line}" for line in lines)
    yield from (
        "",
        "# New cards, places, actions and examples go here, as in any game. For example:",
        "# action take_a_nap:",
        "#   do nothing",
    )


_HEADINGS = {
    "phase": "Phases",
    "menu": "Menus",
    "action": "Actions",
    "rule": "Rules",
    "define": "Definitions",
    "table": "Tables",
    "ending": "Endings",
}
