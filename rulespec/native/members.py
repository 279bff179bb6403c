"""The members of `context.Game` for one program: constants, and the functions that kernels call.

Each is made when a kernel first mentions it, so a build holds only what its kernels need.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from rulespec.native import blocks, cards, context, lists, sequences
from rulespec.native.expressions import Writer
from rulespec.native.frame import Made
from rulespec.native.ir import POINTER, TRUTH, VOID, WORD, Body, Operand, Table
from rulespec.native.kernels import Callee, Field, Member
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core import program as graph
from rulespec_compiler.layout import POINT
from rulespec_compiler.model import types

if TYPE_CHECKING:
    from rulespec.native.unit import Unit

_WAITS = {
    graph.Decision: context.DECISION,
    graph.Chance: context.CHANCE,
    graph.Draw: context.CHANCE,
    graph.Finish: context.FINISH,
}


def member(unit: Unit, name: str) -> Member:
    if name in context.FIELDS:
        return Field(context.FIELDS.index(name))
    if name in _FUNCTIONS:
        made = _FUNCTIONS[name](unit)
        return Callee(made.name, made.result)
    value = _constant(unit, name)
    if isinstance(value, int):
        return int(value)
    return unit.module.table(value, 64 if name == "initial" else 8)


def _constant(unit: Unit, name: str) -> int | list[int]:
    program, layout, table = unit.program, unit.layout, unit.evaluator.table
    ids, playing = range(len(layout.world.things)), program.yardsticks.playing

    def later_copy(card: int) -> int:
        return next((one for one in table.copies.get(card, ()) if one > card), 0)

    def waits_at(number: int) -> int:
        return _WAITS.get(type(program.block(number).exit), 0) if number in program.blocks else 0

    constants: dict[str, Callable[[], int | list[int]]] = {
        "size": lambda: unit.size,
        "players": lambda: layout.world.players,
        "has_score": lambda: program.score is not None,
        "cooperative": lambda: program.cooperative,
        "entry": lambda: program.entry,
        "ending": lambda: layout.slots[program.ending].start,
        "playing": lambda: layout.slots[playing].start if playing else POINT,
        "shadow": lambda: layout.shadow,
        "initial": lambda: layout.initial() + [0] * (unit.size - layout.size),
        "waits_at": lambda: [waits_at(number) for number in range(max(program.blocks) + 1)],
        "first_card": lambda: table.all_cards.start,
        "end_card": lambda: table.all_cards.stop,
        "mask_words": lambda: layout.mask_words,
        "where": lambda: table.where,
        "seen": lambda: table.seen,
        "batch": lambda: table.batch,
        "has_secrets": lambda: table.has_secrets,
        "has_copies": lambda: bool(table.copies),
        "everyone": lambda: layout.everyone,
        "twins": lambda: list(program.twins),
        "faces": lambda: table.faces,
        "first_copy": lambda: [table.copies.get(one, [0])[0] for one in ids],
        "next_copy": lambda: [later_copy(one) for one in ids],
        "mask_at": lambda: [spot.mask for spot in table.spots],
        "open_at": lambda: [spot.open for spot in table.spots],
        "row_at": lambda: [spot.row for spot in table.spots],
        "viewers": lambda: [spot.viewers for spot in table.spots],
        "hidden": lambda: [int(spot.hidden) for spot in table.spots],
        "binomials": lambda: [math.comb(n, k) for n in range(65) for k in range(65)],
    }
    return constants[name]()


def _waiting(w: Writer, *kinds: type) -> Iterator[int]:
    """Gives each block with such an exit, inside the code for it. At any other, the result is 0."""
    b, program = w.b, w.unit.program
    numbers = [number for number in program.blocks if isinstance(program.block(number).exit, kinds)]
    for number in b.cases(b.load(w.m, POINT), [*numbers, 0]):
        if number:
            yield number
    b.give()


def _enter(unit: Unit) -> Made:
    w, program = Writer(unit, "enter", [WORD], VOID), unit.program
    b, regions = w.b, blocks.regions_of(program, unit.facts)
    entries = blocks.entries_of(program, regions)
    functions = [blocks.Region(unit, region).write(entries) for region in regions]
    block, again = b.cell(w.arguments[0]), b.label()
    own = (POINTER, w.game), (POINTER, w.m)
    w.set("overtime", 0)
    b.at(again)
    if len(regions) == 1:
        block.set(b.call(WORD, functions[0].name, *own, (WORD, block.get())))
    else:
        names = {
            n: made.name for region, made in zip(regions, functions, strict=True) for n in region
        }
        pointers = [f"ptr {names.get(n, functions[0].name)}" for n in range(max(names) + 1)]
        table = unit.module.name("regions")
        unit.module.parts.append(
            f"{table} = private constant [{len(pointers)} x ptr] [{', '.join(pointers)}]"
        )
        block.set(b.call(WORD, b.load(table, block.get(), POINTER), *own, (WORD, block.get())))
    b.leave_if(b.compare("ne", block.get(), 0), again)
    if unit.build.checking and program.claims:
        w.pass_on_status()
        waits = unit.member("waits_at")
        assert isinstance(waits, Table)
        kind = b.entry(waits, b.load(w.m, POINT))
        asks, is_over = (b.compare("eq", kind, x) for x in (context.DECISION, context.FINISH))
        with b.when(b.op("or", asks, is_over, TRUTH)):
            for check in program.claims:
                blocks.verify(w, check)
    b.give()
    return w.finish()


def _offer(unit: Unit) -> Made:
    w = Writer(unit, "offer", [WORD], WORD)
    w.set("moves", 0)
    for number in _waiting(w, graph.Decision):
        moves = w.call(unit.listings[number].offer, (WORD, w.arguments[0]))
        w.set("moves", moves)
        w.b.give(moves)
    return w.finish()


def _player(unit: Unit) -> Made:
    w = Writer(unit, "player", [], WORD)
    for number in _waiting(w, graph.Decision):
        w.b.give(w.number(unit.evaluator.decision(number).player))
    return w.finish()


def _take(unit: Unit) -> Made:
    w = Writer(unit, "take", [WORD], WORD)
    for number in _waiting(w, graph.Decision):
        w.b.give(w.call(unit.listings[number].write_take(), (WORD, w.arguments[0])))
    return w.finish()


def _spell(unit: Unit) -> Made:
    w = Writer(unit, "spell", [POINTER, WORD], WORD)
    for number in _waiting(w, graph.Decision):
        out, room = w.arguments
        w.b.give(w.call(unit.listings[number].write_spell(), (POINTER, out), (WORD, room)))
    return w.finish()


def _picks(w: Writer) -> Iterator[tuple[graph.Chance | graph.Draw, int]]:
    for number in _waiting(w, graph.Chance, graph.Draw):
        event = w.unit.program.block(number).exit
        assert isinstance(event, graph.Chance | graph.Draw)
        count = len(event.picks) if isinstance(event, graph.Chance) else 1
        for pick in w.b.cases(w.arguments[0], range(count)):
            yield event, pick


def _odds(unit: Unit) -> Made:
    w = Writer(unit, "odds", [WORD], WORD)
    for event, pick in _picks(w):
        if isinstance(event, graph.Draw):
            w.b.give(w.on_cards(cards.count_open, w.number(event.place)))
        else:
            w.b.give(sequences.count(w.b, lists.listed(w, event.picks[pick][1])))
    return w.finish()


def _outcome(unit: Unit) -> Made:
    w = Writer(unit, "outcome", [WORD, WORD], WORD)
    for event, pick in _picks(w):
        if isinstance(event, graph.Draw):
            w.b.give(w.on_cards(cards.nth_open, w.number(event.place), w.arguments[1]))
        else:
            w.b.give(sequences.item_at(w, lists.listed(w, event.picks[pick][1]), w.arguments[1]))
    return w.finish()


def _settle(unit: Unit) -> Made:
    w = Writer(unit, "settle", [WORD, WORD], WORD)
    for event, pick in _picks(w):
        if isinstance(event, graph.Draw):
            w.on_cards(cards.fix, w.number(event.place), w.number(event.index), w.arguments[1])
            w.b.give(event.then)
        else:
            w.store(event.picks[pick][0], None, w.arguments[1])
            w.b.give(event.then if pick == len(event.picks) - 1 else 0)
    return w.finish()


def _winners(unit: Unit) -> Made:
    w = Writer(unit, "winners", [], WORD)
    w.b.give(lists.members(w, unit.program.winners, unit.layout.world.player_ids, True).bits)
    return w.finish()


def _applied(w: Writer, function: core.Function, argument: Operand) -> Operand:
    assert not isinstance(function.body.type, types.Many)
    return w.call(w.unit.functions[function], *((WORD, argument) for _ in function.parameters))


def _score(unit: Unit) -> Made:
    w = Writer(unit, "score", [WORD], WORD)
    score = _applied(w, unit.program.score, w.arguments[0]) if unit.program.score else 0
    w.b.give(w.b.select(w.b.compare("eq", score, core.NO_NUMBER), 0, score))
    return w.finish()


def _evaluate(unit: Unit) -> Made:
    w = Writer(unit, "evaluate", [WORD, WORD], WORD)
    for index in w.b.cases(w.arguments[0], range(len(unit.build.functions))):
        w.b.give(_applied(w, unit.fuser.function(unit.build.functions[index]), w.arguments[1]))
    w.b.give(0)
    return w.finish()


def _derive(unit: Unit) -> Made:
    w = Writer(unit, "derive", [], VOID)
    for board in unit.boards:
        board.derive(w)
    w.b.give()
    return w.finish()


def _tallies(unit: Unit) -> Made:
    b = Body(unit.module, unit.module.name("tallies"), [POINTER], POINTER)
    b.give(b.offset(b.arguments[0], context.TALLIES))
    b.finish()
    return Made(b.name, POINTER, False, 1)


def _attend(unit: Unit) -> Made:
    """Takes the interpreter's lock to run signal handlers, and keeps their error."""
    b = Body(unit.module, unit.module.name("attend"), [POINTER], VOID)
    game, at = b.arguments[0], context.FIELDS.index

    def function(name: str) -> str:
        return b.load(game, at(name), POINTER)

    lock = b.call("i32", function("ensure_gil"))
    with b.when(b.compare("ne", b.call("i32", function("check_signals")), 0, "i32")):
        kept = ((POINTER, b.offset(game, at(name))) for name in ("error", "error_value", "trace"))
        b.call(VOID, function("fetch_error"), *kept)
        b.store(game, at("status"), context.INTERRUPTED)
    b.call(VOID, function("release_gil"), ("i32", lock))
    b.give()
    b.finish()
    return Made(b.name, VOID, True, 1)


_FUNCTIONS: dict[str, Callable[[Unit], Made]] = {
    "enter": _enter, "offer": _offer, "player": _player, "take": _take, "spell": _spell,
    "odds": _odds, "outcome": _outcome, "settle": _settle, "winners": _winners, "score": _score,
    "evaluate": _evaluate, "derive": _derive, "tallies": _tallies, "attend": _attend,
}  # fmt: skip
