"""Digests of all that machine code is made from: the program, the kernels, and this compiler.

Names, prose and places in the source are left out, so rewording a game compiles nothing.
"""

from __future__ import annotations

import functools
import hashlib
import inspect
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any

import attrs

import rulespec.engine
import rulespec_compiler
from rulespec.native import words
from rulespec_compiler import cache
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core import program as graph
from rulespec_compiler.layout import Layout
from rulespec_compiler.model import expressions as model
from rulespec_compiler.model import types
from rulespec_compiler.model.rules import Claim

_MODULES = (core.__name__, graph.__name__, types.__name__)
_WORDING = ("name", "span", "reason", "line", "routine", "menus", "variable", "track", "locals")


def identity(fault: core.Fault | Claim) -> Hashable:
    """What a fault shares with the copies that rewriting makes of it."""
    return (fault.code, fault.span, fault.message) if isinstance(fault, core.Fault) else fault


@functools.cache
def _fields(class_: Any) -> tuple[str, ...] | None:
    if class_.__module__ not in _MODULES:
        return None
    return tuple(field.name for field in attrs.fields(class_) if field.name not in _WORDING)


class Fingerprint:
    """Reads a program. `faults` are in the order in which it met them."""

    def __init__(self) -> None:
        self.faults: list[core.Fault | Claim] = []
        self._numbers: dict[Hashable, int] = {}
        self._met: dict[int, int] = {}
        self._kept: list[object] = []
        self._text: list[object] = []

    def digest(self) -> bytes:
        return hashlib.sha256(repr(self._text).encode()).digest()

    def add_program(self, program: graph.Program, layout: Layout) -> None:
        self.add(program.slots)
        for number in program.blocks:
            self.add((number, program.block(number)))
        self.add((program.entry, program.ending, program.winners, program.score, program.claims))
        self.add(program.yardsticks.playing)
        world = layout.world
        faces = [thing.face for thing in world.things]
        self._text += [program.cooperative, program.twins, faces, world.players, world.cards]
        self._text += [world.box, world.out, layout.places, layout.where, layout.initial()]
        self._text += [layout.seen, layout.batch, layout.shadow]
        for family in world.families:
            holds = family.holds.value if isinstance(family.holds, model.Constant) else None
            is_grid = any(grid.family is family for grid in world.grids)
            self._text += [
                family.places,
                sorted(family.cards),
                sorted(family.sorts),
                holds,
                is_grid,
            ]

    def add(self, value: Any) -> None:
        text, class_ = self._text, value.__class__
        if value is None or class_ in (int, bool, str, range):
            text.append(value)
        elif class_ is tuple:
            text.append((len(value),))
            for part in value:
                self.add(part)
        elif id(value) in self._met:
            text.append([self._met[id(value)]])
        else:
            self._met[id(value)] = len(self._kept)
            self._kept.append(value)
            self._add_new(value)

    def _add_new(self, value: Any) -> None:
        if isinstance(value, frozenset):
            self._text.append(("ids", sorted(value)))
        elif isinstance(value, core.Fault | Claim):
            if identity(value) not in self._numbers:
                self._numbers[identity(value)] = len(self.faults)
                self.faults.append(value)
            self._text.append((self._numbers[identity(value)], getattr(value, "strength", "")))
        elif isinstance(value, core.Data):
            self._text.append((value.ranges, value.values))
        else:
            fields = _fields(value.__class__)
            assert fields is not None, f"{value.__class__} is no part of a program"
            self._text.append(value.__class__.__name__)
            for name in fields:
                self.add(getattr(value, name))


def of_compiler() -> bytes:
    compiler = Path(rulespec_compiler.__file__).parent
    engines = Path(__file__).parent, Path(rulespec.engine.__file__).parent
    return cache.stamp(*engines, *(compiler / name for name in ("optimise", "core", "layout.py")))


def of_kernels(kernels: Iterable[Callable[..., Any]]) -> bytes:
    """Their files and the numbers that they use, with those of the kernels that they call."""
    waiting, parts = list(kernels), list[object]()
    for function in waiting:
        parts += [function.__qualname__, cache.stamp(Path(inspect.getfile(function)))]
        for name in function.__code__.co_names:
            value = function.__globals__.get(name)
            if isinstance(value, int | float):
                parts.append((name, value))
            elif callable(value) and words.is_kernel(value) and value not in waiting:
                waiting.append(value)
    return hashlib.sha256(repr(parts).encode()).digest()
