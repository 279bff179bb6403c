"""The command line: arguments in, an exit status out. Each command has a file.

A command's file imports what is heavy inside its function, so that `--help` is quick. It raises
`RulesError` or `UsageError`, and they become messages, JSON and a status here.
"""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from rulespec.cli import (
    book,
    check,
    compare,
    console,
    count,
    explain,
    export,
    fmt,
    graph,
    listing,
    lsp,
    new,
    play,
    playtest,
    replay,
    serve,
    sweep,
    targets,
)

app = typer.Typer(
    name="rulespec",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
COMMANDS: dict[str, Callable[..., None]] = {
    "list": listing.list_games,
    "new": new.new,
    "check": check.check,
    "explain": explain.explain,
    "book": book.book,
    "export": export.export,
    "graph": graph.graph,
    "play": play.play,
    "replay": replay.replay,
    "playtest": playtest.playtest,
    "compare": compare.compare,
    "sweep": sweep.sweep,
    "count": count.count,
    "targets": targets.targets,
    "serve": serve.serve,
    "fmt": fmt.fmt,
    "lsp": lsp.lsp,
}
for _name, _function in COMMANDS.items():
    # Left to itself, Typer cuts the summary short to fit one line.
    app.command(_name, short_help=(_function.__doc__ or "").partition("\n")[0])(_function)

FAULTY_RULES, WRONG_CALL, BUG, INTERRUPTED, CLOSED_PIPE = 1, 2, 3, 130, 141


def _version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        try:
            print(f"rulespec {metadata.version('rulespec')}")
        except metadata.PackageNotFoundError:
            print("rulespec (not installed)")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def rulespec(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Write a tabletop game's rules once, then check, play, playtest and print them.

    \b
    Examples:
      rulespec play cat-between-us --players 3
      rulespec new my-game
      rulespec check my-game
      rulespec playtest my-game -o report.html
      rulespec book my-game -o rules.pdf
    """
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> None:
    # Compiling makes many objects and frees few, so looking for garbage often only costs time.
    gc.set_threshold(50_000)
    console.prepare()
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        status = CLOSED_PIPE
    except KeyboardInterrupt:
        status = INTERRUPTED
    gc.freeze()  # The process ends sooner without a last search for garbage.
    if status == CLOSED_PIPE:
        console.abandon()
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    try:
        command = typer.main.get_command(app)
        return int(command.main(list(arguments), "rulespec", standalone_mode=False) or 0)
    except SystemExit as leaving:
        # Typer leaves this way, with status 1, when the reader of a pipe has gone.
        is_pipe = isinstance(leaving.__context__, BrokenPipeError)
        return CLOSED_PIPE if is_pipe else int(leaving.code or 0)
    except BrokenPipeError:
        raise
    except Exception as problem:
        return _explain(problem, "--json" in arguments)


def _explain(problem: Exception, as_json: bool) -> int:
    from rulespec.cli import output
    from rulespec_compiler import report
    from rulespec_compiler.diagnostics import RulesError, UsageError, too_deep

    if isinstance(problem, RecursionError) and not os.environ.get("RULESPEC_DEBUG"):
        problem = RulesError(too_deep(""))
    status = WRONG_CALL
    match problem:
        case RulesError(diagnostics=diagnostics):
            output.show_findings(diagnostics, sys.stderr)
            if as_json:
                findings = [report.as_json(found) for found in diagnostics]
                output.emit(
                    {"error": "The rules or their data are at fault.", "findings": findings}
                )
            return FAULTY_RULES
        case UsageError():
            message = str(problem)
        case typer.TyperException():
            path = getattr(getattr(problem, "ctx", None), "command_path", "rulespec")
            message = f"{problem.format_message()}\nTry `{path} --help`."
        case OSError():
            message = ": ".join(map(str, filter(None, [problem.filename, problem.strerror])))
        case _:
            if os.environ.get("RULESPEC_DEBUG"):
                raise problem
            status = BUG
            message = (
                f"rulespec itself went wrong ({type(problem).__name__}: {problem}).\n"
                "Set RULESPEC_DEBUG=1 to see where."
            )
    output.say(f"error: {message}", sys.stderr)
    if as_json:
        output.emit({"error": message, "findings": []})
    return status
