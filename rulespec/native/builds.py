"""What can be asked for when a program is compiled, and the counters that such code keeps."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs

from rulespec.engine.machine import options_of
from rulespec_compiler.core.expressions import Function
from rulespec_compiler.core.program import Decision, Program, Verify
from rulespec_compiler.model.rules import Claim

SIZES = ("position_size", "context_size")
"""Each module has a function of these names, which gives a number of words."""


@attrs.frozen
class Build:
    """`kernels` can be called from Python, and `functions` through `Game.evaluate`.

    - `checking` makes a false `always` a fault, and counts each `sometimes` that comes true.
    - `counting` counts the blocks entered and the options taken.
    - `stepwise` makes `enter` stop at the first move that it finds, so `offer` has to list them.
    """

    kernels: tuple[Callable[..., Any], ...]
    checking: bool = False
    counting: bool = False
    stepwise: bool = False
    functions: tuple[Function, ...] = ()


def exported_name(index: int) -> str:
    return f"kernel{index}"


@attrs.frozen
class Tallies:
    """The index of each counter. An option is known by its decision's block and its own index."""

    claims: dict[Claim, int]
    blocks: dict[int, int]
    options: dict[tuple[int, int], int]

    @property
    def size(self) -> int:
        return len(self.claims) + len(self.blocks) + len(self.options)


def tallies_of(program: Program) -> Tallies:
    blocks = {number: program.block(number) for number in program.blocks}
    steps = [*program.claims, *(step for block in blocks.values() for step in block.operations)]
    claims = dict.fromkeys(step.claim for step in steps if isinstance(step, Verify))
    options = [
        (number, index)
        for number, block in blocks.items()
        if isinstance(block.exit, Decision)
        for index in range(len(options_of(block.exit)))
    ]
    return Tallies(
        {claim: at for at, claim in enumerate(claims)},
        {number: at for at, number in enumerate(blocks, len(claims))},
        {option: at for at, option in enumerate(options, len(claims) + len(blocks))},
    )
