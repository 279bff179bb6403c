"""Faults in play: a machine's `Halt` in, a diagnostic and the record that leads to it out."""

from __future__ import annotations

import re

from rulespec.engine.cards import Table
from rulespec.engine.machine import Halt
from rulespec.engine.provenance import items_of
from rulespec.engine.spelling import Json
from rulespec.english import grammar
from rulespec.english.facts import CardAt, Item
from rulespec.english.play import PlayWords
from rulespec_compiler.diagnostics import Diagnostic, RulesError
from rulespec_compiler.layout import Memory
from rulespec_compiler.model import types

_HOLE = re.compile(r"\{(\d)\}(?: \{(\d)\})?")
"""One value, or two that may be a number and its sort of piece."""


class PlayFault(RulesError):
    """The rules went wrong during play. With the `seed`, its `steps` make a record.

    There are no steps if play went on from a sample or an example.
    """

    seed: int = 0
    steps: list[dict[str, Json]] | None = None


def diagnose(halt: Halt, memory: Memory, table: Table, words: PlayWords) -> Diagnostic:
    """Anyone may read it, so it names a card only if everyone has seen it."""
    fault = halt.fault

    def public(thing: int) -> Item:
        if thing in table.all_cards and table.seen_by(memory, thing) != table.everyone:
            return CardAt(0, memory[table.where + thing])
        return thing

    values = []
    for value, expr in zip(halt.values, fault.values, strict=True):
        if not items_of(expr.type):
            values.append(words.value(value, expr.type))
        elif isinstance(value, int):
            values.append(words.value(public(value), expr.type))
        else:
            items = [public(thing) for thing in value]
            unseen = sorted(item for item in items if isinstance(item, CardAt))
            seen = [item for item in items if isinstance(item, int)]
            values.append(words.value((*seen, *unseen), expr.type))

    def hole(match: re.Match[str]) -> str:
        at = [int(index) for index in match.groups() if index]
        if max(at) >= len(values):
            return match[0]
        said = " ".join(values[index] for index in at)
        match [(halt.values[index], fault.values[index].type) for index in at]:
            case [(int(count), types.Number()), (int(sort), types.Thing())] if count > 0:
                said = words.names.amount({sort: count}) if sort in words.world.sorts else said
        return said if match.start() else grammar.capital(said)

    message, fix = (_HOLE.sub(hole, text) for text in (fault.message, fault.fix))
    return Diagnostic(fault.code, fault.span, message, fix)
