"""What is fuzzed: each target takes any bytes, and may fail only with a message for the user."""

import contextlib
import functools
import io
import random
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import attrs

from rulespec import catalog, load
from rulespec.bots import RandomBot, play_out
from rulespec.checks.examples import run_example
from rulespec.engine import Engine, records
from rulespec.game import Rulebase
from rulespec_compiler import graph, report, semantics
from rulespec_compiler.decoding import decode
from rulespec_compiler.diagnostics import RulesError, UsageError
from rulespec_compiler.formatting import format_text
from rulespec_compiler.syntax import parse_file, parse_text
from rulespec_compiler.variants import Assembled, assemble_file, targets

TESTS = Path(__file__).parents[1]
HERE = Path(__file__).parent
MOST_MOVES = 20
BETWEEN_PARTS = b"\n-----\n"

_parse_once = functools.cache(parse_file)


@contextlib.contextmanager
def explained(blame: Callable = lambda found: found) -> Iterator[None]:
    """Lets nothing through but a crash, also one in showing an error."""
    try:
        yield
    except UsageError:
        pass
    except RulesError as problem:
        assert problem.diagnostics
        for found in map(blame, problem.diagnostics):
            report.render(found).encode()
            report.as_json(found)


def syntax(data: bytes) -> None:
    with explained():
        tidy = format_text(decode(data), "game.rules")
        assert format_text(tidy, "game.rules") == tidy


def rules(data: bytes) -> None:
    """A game or a variant, through every stage and a few moves."""
    with explained():
        file = parse_text(decode(data), str(HERE / "fuzzed.rules"))
        assembled = assemble_file(file, (), catalog.bundled, _parse_once)
        with explained(assembled.blame):
            _run(assembled)


def _run(assembled: Assembled) -> None:
    if assembled.variants:
        targets(assembled)
    checked = semantics.check(assembled.file)
    engine = Engine(graph.lower(checked, examples=True))
    for script in engine.program.scripts:
        run_example(engine, script)
    state, dice = engine.start(1, checking=True), random.Random(1)
    while not state.is_over and state.decisions < MOST_MOVES:
        state.apply(dice.choice(state.moves()))
    state.view(0), state.log(0), state.scores


@functools.cache
def _folder() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory(prefix="rulespec-fuzz-")


@functools.cache
def _game_of(sheet: str) -> Assembled:
    text = (HERE / "market.rules").read_text("utf-8").replace("goods.csv", sheet)
    return assemble_file(parse_text(text, str(Path(_folder().name, "game.rules"))))


def _sheet(name: str, data: bytes) -> None:
    Path(_folder().name, name).write_bytes(data)
    with explained():
        graph.lower(semantics.check(_game_of(name).file))


def csv(data: bytes) -> None:
    _sheet("goods.csv", data)


def xlsx(data: bytes) -> None:
    """Takes a workbook, or its parts as text, since nearly every change to a zip file breaks it."""
    if not data.startswith(b"PK"):
        packed = io.BytesIO()
        parts = dict(part.partition(b"\n")[::2] for part in data.split(BETWEEN_PARTS))
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in {
                decode(k).split("\0")[0][:99]: v for k, v in parts.items()
            }.items():
                archive.writestr(zipfile.ZipInfo(name), content)
        data = packed.getvalue()
    _sheet("goods.xlsx", data)


@functools.cache
def _base(name: str) -> Rulebase:
    return Rulebase(TESTS / name if name.endswith(".rules") else name)


@functools.lru_cache(maxsize=64)
def _engine(name: str, players: int) -> Engine:
    return _base(name).game(players).engine


RECORDED = ("pig", "kuhn-poker", "library/swap-meet.rules", "library/three-dice.rules")
RECORDED += ("secrets/swap.rules", "secrets/draft.rules", "library/waterworks.rules")


def record(data: bytes) -> None:
    with explained():
        read = records.loads(decode(data))
        if read.game in RECORDED:
            if read.settings:
                _base(read.game).game(read.players, read.settings)
            state = records.replay(_engine(read.game, read.players), read)
            records.dumps(attrs.evolve(read, steps=state.steps())).encode(errors="replace")


# ---- Where each starts from


def _texts(*patterns: str) -> list[bytes]:
    return [file.read_bytes() for pattern in patterns for file in sorted(TESTS.glob(pattern))]


def _games() -> list[bytes]:
    small = (catalog.bundled(name) for name in ("pig", "kuhn-poker", "connect-four", "hearts"))
    return [
        *_texts("library/*.rules", "secrets/*.rules", "fuzz/market.rules"),
        *map(Path.read_bytes, small),
    ]


def _variants() -> list[bytes]:
    header, *changes = (HERE / "changes.txt").read_bytes().split(b"\n\n")
    return [header + b"\n" + change + b"\n" for change in changes]


def _workbooks() -> list[bytes]:
    import csv as text_tables

    import openpyxl

    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in text_tables.reader((HERE / "goods.csv").read_text("utf-8").splitlines()):
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.active["Z2"], book.active["Z3"] = "=1+1", True
    book.active.merge_cells("C2:C3")
    book.save(saved)
    with zipfile.ZipFile(saved) as archive:
        names = [name for name in archive.namelist() if "theme" not in name and "Props" not in name]
        parts = [
            name.encode() + b"\n" + archive.read(name).replace(b"><", b">\n<") for name in names
        ]
    return [saved.getvalue(), BETWEEN_PARTS.join(parts)]


def _records() -> list[bytes]:
    found = []
    for name in RECORDED:
        game = load(_base(name).path)
        bots = [RandomBot(1, seat) for seat in range(game.players)]
        steps = play_out(game.start(1), bots, MOST_MOVES).steps()
        settings = {"goal": 20} if name == "pig" else {}
        found.append(records.dumps(records.Record(name, [], settings, game.players, 1, "", steps)))
    return [text.encode() for text in found]


TARGETS = {
    "syntax": (syntax, lambda: [*_texts("syntax/*.rules"), *_variants(), *_games()[:6]]),
    "game": (rules, _games),
    "variant": (rules, _variants),
    "csv": (csv, lambda: _texts("fuzz/*.csv")),
    "xlsx": (xlsx, _workbooks),
    "record": (record, _records),
}
