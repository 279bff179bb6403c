"""Records: a played game as a JSON file of moves and chance outcomes by name, and back.

Names outlast edits to the rules, so a record is replayed as far as it still fits, and the first
step that does not is named with its line. A file is replaced whole or not at all.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from rulespec import files
from rulespec.engine.history import RecordStep
from rulespec.engine.moves import IllegalMove
from rulespec.engine.state import Engine, State
from rulespec_compiler.decoding import decode, plain_lines
from rulespec_compiler.diagnostics import (
    NOWHERE,
    Diagnostic,
    Related,
    RulesError,
    Source,
    Span,
    UsageError,
    error,
    shortened,
)

VERSION = 1
MOST_BYTES = 32_000_000
_DAMAGED = "Use a record as rulespec saved it, or undo the edit that was made to this one."


@attrs.frozen
class Record:
    """`game`, `variants` and `settings` are as the user gave them. `sources` is their hash.

    `offsets` say where the steps are in the `source` that it was read from.
    """

    game: str
    variants: Sequence[str] = attrs.field(eq=list)
    settings: Mapping[str, Any]
    players: int
    seed: int
    sources: str
    steps: Sequence[RecordStep] = attrs.field(eq=list)
    source: Source = attrs.field(default=NOWHERE.source, eq=False, repr=False)
    offsets: Sequence[int] = attrs.field(default=(), eq=False, repr=False)

    def span(self, step: int) -> Span:
        return _span(self.source, self.offsets[step]) if step < len(self.offsets) else NOWHERE


class ReplayError(RulesError):
    """A step does not fit. `state` is the game just before it, and `index` counts from 0."""

    state: State
    index: int


def hash_sources(texts: Iterable[str | bytes]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(hashlib.sha256(text.encode() if isinstance(text, str) else text).digest())
    return digest.hexdigest()


def dumps(record: Record) -> str:
    """One step a line, so that records can be read, compared and cut short by hand."""
    fields = attrs.asdict(record, recurse=False)
    header = {"version": VERSION} | {name: fields[name] for name in _HEADER if name != "steps"}
    lines = [f'  "{name}": {json.dumps(v, ensure_ascii=False)},' for name, v in header.items()]
    steps = ",\n".join(f"    {json.dumps(step, ensure_ascii=False)}" for step in record.steps)
    return "\n".join(["{", *lines, '  "steps": [', *[steps] * bool(steps), "  ]", "}", ""])


def save(record: Record, path: str | os.PathLike[str]) -> None:
    files.write(Path(path), dumps(record))


def read(path: str | os.PathLike[str]) -> Record:
    try:
        with open(path, "rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as problem:
        raise UsageError(f"The record {path} cannot be read: {problem.strerror}.") from None
    if len(data) > MOST_BYTES:
        whole = Span(Source(str(path), ""), 0, 0, 0, 0)
        message = f"This file is larger than {MOST_BYTES // 10**6} MB, which no record is."
        raise error("too-large", whole, message, "Check that it is the right file.")
    return loads(decode(data), str(path))


def _is_whole(value: object) -> bool:
    return type(value) is int


_HEADER: dict[str, tuple[str, Any]] = {
    "game": ("a name", lambda value: isinstance(value, str)),
    "variants": (
        "a list of names",
        lambda value: isinstance(value, list) and all(isinstance(name, str) for name in value),
    ),
    "settings": ("names with their values", lambda value: isinstance(value, dict)),
    "players": ("a number of players", lambda value: _is_whole(value) and value > 0),
    "seed": ("a whole number", _is_whole),
    "sources": ("a hash", lambda value: isinstance(value, str)),
    "steps": ("a list", lambda value: isinstance(value, list)),
}


def _is_step(step: Any) -> bool:
    match step:
        case {"chance": str(), "outcome": _}:
            return True
        case {"player": int(), "action": str(), "values": dict()}:
            return (
                "chance" not in step and _is_whole(way := step.get("way", 0)) and 0 <= way < 2**31
            )
    return False


def loads(text: str, path: str = "record") -> Record:
    source = Source(path, plain_lines(text))
    # Cutting a record short by hand leaves a comma after its last step.
    text = _LAST_COMMA.sub(" ", source.text)

    def damaged(at: int, what: str) -> RulesError:
        return error("bad-record", _span(source, at), f"This record is damaged: {what}.", _DAMAGED)

    try:
        data = json.loads(text)
    except json.JSONDecodeError as problem:
        is_cut = problem.pos >= len(text.rstrip()) or problem.msg.startswith("Unterminated")
        why = problem.msg[0].lower() + problem.msg[1:].removesuffix(" at")
        at = min(problem.pos, max(len(text.rstrip()) - 1, 0))
        raise damaged(at, "it stops short" if is_cut else f"this is not JSON ({why})") from None
    except (ValueError, RecursionError):
        raise damaged(0, "it holds a value that is far too large") from None
    if not isinstance(data, dict) or not _is_whole(data.get("version")) or data["version"] < 1:
        message = "This file is not the record of a game: it has no whole number as its `version`."
        raise error("bad-record", _span(source, 0), message, "Save one with `play --record FILE`.")
    parts = list(_parts(text, text.index("{")))
    starts = {key: at for (key, _), (_, at) in zip(parts[::2], parts[1::2], strict=True)}
    if data["version"] > VERSION:
        raise error(
            "newer-record",
            _span(source, starts["version"]),
            f"This record has format version {data['version']}, and this rulespec reads {VERSION}.",
            "Upgrade rulespec to replay it.",
        )
    for name, (what, is_right) in _HEADER.items():
        if name not in data:
            raise damaged(0, f"it has no `{name}`")
        if not is_right(data[name]):
            raise damaged(starts[name], f"`{name}` should be {what}")
    offsets = []
    for number, (step, at) in enumerate(_parts(text, starts["steps"]), 1):
        if not _is_step(step):
            raise damaged(at, f"step {number} is neither a move nor an outcome of chance")
        offsets.append(at)
    return Record(**{name: data[name] for name in _HEADER}, source=source, offsets=offsets)


_LAST_COMMA = re.compile(r",(?=\s*+\]\s*+\}\s*+\Z)")
_BETWEEN = re.compile(r"[\s,:]*")


def _parts(text: str, opening: int) -> Iterator[tuple[Any, int]]:
    """What stands directly inside a bracket of valid JSON, keys too, each with its offset."""
    decoder, at = json.JSONDecoder(), opening + 1
    while (gap := _BETWEEN.match(text, at)) and text[gap.end()] not in "]}":
        value, at = decoder.raw_decode(text, gap.end())
        yield value, gap.end()


def _span(source: Source, at: int) -> Span:
    """From an offset to the end of its line."""
    text = source.text
    line = text.count("\n", 0, at) + 1
    start, end = text.rfind("\n", 0, at), text.find("\n", at)
    return Span(source, line, at - start, line, max(len(text) if end < 0 else end, at + 1) - start)


def replay(engine: Engine, record: Record, checking: bool = False) -> State:
    """The game after the record's steps. From there its chance goes on as it would have.

    A fault in the rules is raised as the `PlayFault` that it was in play.
    """
    if record.players != engine.rules.players:
        raise UsageError(f"The record is for {record.players} players, not {engine.rules.players}.")
    state = engine.start(record.seed, "manual", checking)
    for index, step in enumerate(record.steps):
        try:
            follow(state, step)
        except IllegalMove as refusal:
            raise _misfit(state, record, index, refusal) from None
    state.resume()
    return state


def follow(state: State, step: RecordStep) -> None:
    """Takes one step of a record, in a state whose chance is manual."""
    if "chance" not in step:
        if state.player != step["player"]:
            raise IllegalMove(state.prompt)
        state.apply(state.named_move(step["action"], step["values"], step.get("way", 0)))
        return
    if not state.is_chance:
        raise IllegalMove(state.prompt)
    held, outcome = state.event().form.types, step["outcome"]
    items = outcome if len(held) > 1 and isinstance(outcome, list) else [outcome]
    wanted = list(map(state.engine.spelling.pattern, items, held))
    state.settle(wanted if len(items) == len(held) else [], step["chance"])


def _misfit(state: State, record: Record, index: int, refusal: IllegalMove) -> ReplayError:
    step = record.steps[index]
    if "chance" in step:
        what = f"chance gives {json.dumps(step['outcome'], ensure_ascii=False)}"
    else:
        values = ", ".join(map(str, step["values"].values()))
        what = f"player {step['player'] + 1} plays {step['action']}" + f"({values})" * bool(values)
    what, reason = shortened(what, 120), refusal.reason
    problem = ReplayError(
        Diagnostic(
            "record-does-not-fit",
            record.span(index),
            f"Step {index + 1} of the record, where {what}, does not fit the rules. {refusal}",
            "Replay it with the rules that it was played by, or cut the record before this step.",
            related=(Related(reason.span, "this refuses it"),) if reason else (),
        )
    )
    problem.state, problem.index = state, index
    return problem
