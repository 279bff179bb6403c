"""One module of LLVM assembly: a program and a build in, its kernels and all that they call out."""

from __future__ import annotations

import collections
from typing import TYPE_CHECKING

from rulespec.engine.interpreter import Lazy
from rulespec.native import context, ir, kernels, lists, members, places
from rulespec.native.builds import SIZES, Build, Tallies, exported_name
from rulespec.native.decisions import Listing
from rulespec.native.expressions import Writer, write_function
from rulespec.native.fingerprint import identity
from rulespec.native.frame import Made
from rulespec.native.kernels import Callee, Kernel, Member
from rulespec.native.sequences import Carriage
from rulespec_compiler.core import expressions as core
from rulespec_compiler.core.program import Call
from rulespec_compiler.model.rules import Claim
from rulespec_compiler.optimise.facts import Facts
from rulespec_compiler.optimise.fusion import Fuser
from rulespec_compiler.optimise.harmless import Harmless

if TYPE_CHECKING:
    from rulespec.engine.interpreter import Evaluator


class Unit:
    """`faults` are in the order of their statuses. `has_deposit` allows x86's `pdep`."""

    def __init__(
        self,
        evaluator: Evaluator,
        build: Build,
        tallies: Tallies,
        faults: list[core.Fault | Claim],
        has_deposit: bool,
    ) -> None:
        self.evaluator = evaluator
        self.facts = Facts()
        self.fuser = Fuser(self.facts)
        self.program = self.fuser.program(evaluator.program)
        self.layout = evaluator.layout
        self.build = build
        self.tallies = tallies
        self.has_deposit = has_deposit
        self.module = ir.Module()
        self.harmless = Harmless()
        self.boards = list(places.boards_of(self.layout))
        self.size = self.boards[-1].end if self.boards else self.layout.size
        self.listing_start = context.TALLIES + tallies.size
        self.functions: Lazy[core.Function, Made] = Lazy(lambda one: write_function(self, one))
        self.results: Lazy[core.Function, Carriage] = Lazy(
            lambda one: lists.result_of(Writer(self, "spare", [], ir.VOID), one)
        )
        self.listings: Lazy[int, Listing] = Lazy(lambda number: Listing(self, number))
        self.returns: dict[core.Slot, set[int]] = collections.defaultdict(set)
        for number in self.program.blocks:
            if isinstance(call := self.program.block(number).exit, Call):
                self.returns[call.link].add(call.then)
        self._statuses = {identity(one): at for at, one in enumerate(faults, context.FIRST_FAULT)}
        self._context_size = self.listing_start + context.LISTING_WORDS
        self._members: Lazy[str, Member] = Lazy(lambda name: members.member(self, name))
        self._kernels: dict[Kernel, Callee] = {}

    def status_of(self, fault: core.Fault | Claim) -> int:
        return self._statuses[identity(fault)]

    def reserve(self, words: int) -> int:
        """Gives the index in the context of some scratch words."""
        self._context_size += words
        return self._context_size - words

    def member(self, name: str) -> Member:
        return self._members[name]

    def kernel(self, function: Kernel) -> Callee:
        if function not in self._kernels:
            name = self.module.name(function.__name__)
            self._kernels[function] = Callee(name, kernels.signature(function)[1])
            kernels.Translation(self, function, name)
        return self._kernels[function]

    def text(self) -> str:
        for at, function in enumerate(self.build.kernels):
            parameters, result = kernels.signature(function)
            callee = self.kernel(function)
            # Python has no pointer into the context to pass beside it.
            own = [f"{parameters[0]} noalias", *parameters[1:]]
            b = ir.Body(self.module, f"@{exported_name(at)}", own, result)
            b.give(b.call(result, callee.name, *zip(parameters, b.arguments, strict=True)))
            b.finish(exported=True)
        for name, words in zip(SIZES, (self.size, self._context_size), strict=True):
            b = ir.Body(self.module, f"@{name}", [], ir.WORD)
            b.give(words)
            b.finish(exported=True)
        return self.module.text()
