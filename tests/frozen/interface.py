"""What scripts and programs can rely on, as lines of text. A later release only adds lines.

Everything runs in a copy of a frozen release, whose `sampler` game has a fault, an aim and an
accepted finding, so that the lists in the JSON have entries.
"""

import inspect
import pkgutil
from unittest import mock

import typer

import rulespec
from frozen.calling import call
from rulespec import bots, cli, playtest

FEW = "--games 30 --workers 1 --engine interpreter"
CALLS = [
    "list",
    "new scratch",
    "check sampler --players 2 --games 5 --effort 0 --coverage --engine interpreter",
    "check nothing",
    "explain empty-pile",
    "book sampler -o book.md",
    "export sampler -o decks",
    "graph sampler -o flow.dot",
    "play games/pig --seed 1 --record pig.json",
    "replay pig.json",
    f"playtest sampler {FEW}",
    f"compare sampler --set pair_bonus=0 {FEW}",
    f"sweep sampler --set pair_bonus=0..1 {FEW}",
    "count games/pig --depth 1 --engine interpreter",
    "targets games/pig",
    "serve games/pig --no-browser",
    "fmt games/pig --check",
]
MODULES = {
    "rulespec": " ".join(rulespec.__all__),
    "rulespec.bots": "Bot Turn make play_out",
    "rulespec.playtest": "Report Request compare playtest sweep",
    "rulespec.engine.records": "Record ReplayError read replay save",
    "rulespec.scene": "Stage",
    "rulespec.scene.terminal": "draw",
}
ADAPTERS = {"rulespec.adapters.openspiel": "game", "rulespec.adapters.pettingzoo": "env"}
MEMBERS = {
    "Game": "start replace title players player_counts graph",
    "State": "player prompt moves move apply undo is_over ending decisions winners scores copy "
    "view log information sample is_chance outcomes seed steps resume",
    "Move": "action values",
    "Turn": "seat moves view sample",
    "Diagnostic": "code severity message fix span",
    "Span": "line column source",
    "Report": "data text html",
}
_MADE_BY_USERS = ("Request", "Record", "Stage")


def describe(modules):
    return sorted({*_commands(), *_answers(), *_names(modules), *_objects()})


def _commands():
    root = typer.main.get_command(cli.app)
    for name, command in {"rulespec": root, **root.commands}.items():
        yield f"command {name}"
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        for one in command.params:
            named = one.opts + one.secondary_opts
            for word in [f"argument-{arguments.index(one) + 1}"] if one in arguments else named:
                facts = ["", *["optional"] * (not one.required), *["repeatable"] * one.multiple]
                if one not in arguments and word != "--from":
                    offered = one.shell_complete(typer.Context(command), "")
                    facts += [f"takes {choice.value}" for choice in offered if choice.value]
                yield from (f"command {name} {word} {fact}".strip() for fact in facts)
    yield from (f"code {page['code']}" for page in call("explain")["codes"])
    for game in call("list")["games"]:
        yield f"bundled {game['name']}"
        yield from (f"bundled {game['name']}/{variant}" for variant in game["variants"])


def _answers():
    with mock.patch("uvicorn.Server.run", lambda _, sockets: sockets[0].close()):
        for line in CALLS:
            answer = call(line)
            name = "error" if "error" in answer else line.split()[0]
            yield f"status {line.partition(' --')[0]}: {answer.pop('status')}"
            yield from _fields(answer, f"json {name} ")


def _fields(value, path):
    """A field that is null may be given a value later, so it has no type here."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(inner, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path}[]"
        yield from (line for inner in value for line in _fields(inner, f"{path}[]"))
    else:
        yield path
        if value is not None:
            yield f"{path}: {_TYPES[type(value)]}"


_TYPES = {bool: "boolean", int: "number", float: "number", str: "string"}


def _names(modules):
    for module, names in modules.items():
        for name in names.split():
            yield from _name(f"{module}.{name}", pkgutil.resolve_name(f"{module}:{name}"))


def _objects():
    game = rulespec.load("games/kuhn-poker")
    state = game.start(seed=1)
    try:
        rulespec.load("mistaken.rules")
    except rulespec.RulesError as problem:
        found = problem.diagnostics[0]
    report = playtest.playtest(game, playtest.Request(games=2))
    for one in (game, state, state.moves()[0], bots.Turn(state), found, found.span, report):
        for name in MEMBERS[type(one).__name__].split():
            yield from _name(f"{type(one).__name__}.{name}", getattr(one, name))
    yield from _fields(state.view(0), "json State.view ")


def _name(name, value):
    yield f"python {name}"
    if isinstance(value, type) and issubclass(value, Exception):
        bases = (one.__name__ for one in value.__mro__[1:] if issubclass(one, Exception))
        yield from (f"python {name} is caught as {base}" for base in bases)
    elif inspect.isroutine(value) or name.endswith(_MADE_BY_USERS):
        for at, one in enumerate(inspect.signature(value).parameters.values(), 1):
            said = "" if one.kind is one.POSITIONAL_ONLY else one.name
            yield f"python {name} parameter {at} {said}".strip()
            if one.default is not one.empty:
                yield f"python {name} parameter {at} optional"
