"""A program on the native engine: an engine in, the code for any build of it out.

Code comes in tiers, with the same results. Quick code compiles in a moment. Fair and optimised code
take longer, and are made only when they are asked for or when the work ahead will repay it.
"""

from __future__ import annotations

import collections
import functools
import subprocess
import sys
from collections.abc import Callable

from rulespec.engine import Engine
from rulespec.native import assembler, fingerprint
from rulespec.native.assembler import OPTIMISED, QUICK
from rulespec.native.builds import Build, tallies_of
from rulespec.native.code import Buffer, Code, buffer
from rulespec_compiler import cache
from rulespec_compiler.core.expressions import Fault
from rulespec_compiler.layout import Memory
from rulespec_compiler.model.rules import Claim

SECONDS_TO_OPTIMISE = 0.25
SECONDS_PER_BYTE = 1.2e-5
"""What optimising takes, roughly: so long, and so much more for each byte of the quick code."""
SHARE_SAVED = 0.7

_OBJECT_FILES = cache.Shelf("native", 200_000_000)
_DIGESTS = cache.Shelf("digests", 20_000)


class Native:
    """`reference` is an engine on the interpreter, which words the faults of native code.

    With a `digest` that only this program has, its code is found without reading the program.
    """

    def __init__(self, reference: Engine, digest: bytes | None = None) -> None:
        self._known_as = digest
        self.reference = reference
        self.program = reference.program
        self.layout = reference.layout
        self.tallies = tallies_of(self.program)
        self._packing = self.layout.packing()
        self._codes: dict[tuple[Build, int], Code] = {}
        self._spent: dict[Build, float] = collections.defaultdict(float)
        self._functions: dict[Build, fingerprint.Fingerprint] = {}

    @functools.cached_property
    def _fingerprint(self) -> fingerprint.Fingerprint:
        read = fingerprint.Fingerprint()
        read.add_program(self.program, self.layout)
        return read

    @functools.cached_property
    def _digest(self) -> bytes:
        if self._known_as is None:
            return self._fingerprint.digest()
        key = cache.key_of(self._known_as, fingerprint.of_compiler())
        if not (digest := _DIGESTS.read(key)):
            _DIGESTS.write(key, digest := self._fingerprint.digest())
        return digest

    def _extras(self, build: Build) -> fingerprint.Fingerprint:
        if build not in self._functions:
            self._functions[build] = fingerprint.Fingerprint()
            self._functions[build].add(build.functions)
        return self._functions[build]

    def faults(self, build: Build) -> list[Fault | Claim]:
        """What each status from `FIRST_FAULT` up stands for. A claim is an `always` that failed."""
        return self._fingerprint.faults + self._extras(build).faults

    # ---- Code

    def code(self, build: Build, optimised: bool | None = None) -> Code:
        """By default, optimised code if there is any already, and else quick code."""
        if optimised is not None:
            return self._code(build, OPTIMISED if optimised else QUICK)
        ready = self._codes.get((build, OPTIMISED)) or self._codes.get((build, QUICK))
        return ready or self.cached(build, OPTIMISED) or self._code(build, QUICK)

    def code_for(self, build: Build, spent: float, ahead: float) -> Code:
        """For a long job: how many seconds its last part took, and about how many are left."""
        code = self.code(build)
        self._spent[build] += spent
        # Time that is spent already counts too, or a long row of short jobs would stay slow.
        is_worth_it = SHARE_SAVED * max(ahead, self._spent[build]) > seconds_to_optimise(code)
        return self._code(build, OPTIMISED) if is_worth_it else code

    def assembly(self, build: Build) -> str:
        from rulespec.native.unit import Unit

        parts = self.reference.evaluator, build, self.tallies, self.faults(build)
        return _with_stack_room(lambda: Unit(*parts, assembler.has_deposit()).text())

    def _key(self, build: Build, tier: int) -> str:
        digests = self._digest, self._extras(build).digest()
        sources = fingerprint.of_compiler(), fingerprint.of_kernels(build.kernels)
        flags = build.checking, build.counting, build.stepwise, tier
        return cache.key_of(digests, sources, flags, assembler.host())

    def _code(self, build: Build, tier: int) -> Code:
        code = self._codes.get((build, tier)) or self.cached(build, tier)
        return code or self.compile(build, tier, self.assembly(build))

    def _load(self, build: Build, tier: int, object_file: bytes) -> Code:
        code = self._codes[build, tier] = Code(build, object_file, tier, self.tallies.size)
        return code

    def cached(self, build: Build, tier: int) -> Code | None:
        kept = _OBJECT_FILES.read(self._key(build, tier))
        return self._load(build, tier, kept) if kept else None

    def compile(self, build: Build, tier: int, text: str) -> Code:
        """From the build's `assembly`. Other threads can run while LLVM works."""
        apart = _optimise_apart(text) if tier == OPTIMISED else None
        object_file = apart or assembler.assemble(text, tier)
        _OBJECT_FILES.write(self._key(build, tier), object_file)
        return self._load(build, tier, object_file)

    # ---- Positions

    def position(self, memory: Memory, code: Code) -> Buffer:
        """A block for a kernel, which calls `Game.derive` on it first."""
        position = buffer(code.size)
        self._packing.pack_into(position, 0, *memory)
        return position

    def memory(self, position: Buffer) -> Memory:
        return list(self._packing.unpack_from(position))


def seconds_to_optimise(quick: Code) -> float:
    return SECONDS_TO_OPTIMISE + SECONDS_PER_BYTE * quick.bytes


def _with_stack_room(write: Callable[[], str]) -> str:
    """CPython maps and unmaps a piece of its stack whenever a call crosses the end of the last one.

    Translation recurses, so at an unlucky depth it took three times as long. A frame that is far
    too large gets a piece with room to spare for all the frames above it.
    """
    return write()


_with_stack_room.__code__ = _with_stack_room.__code__.replace(co_stacksize=140_000)


def _optimise_apart(text: str) -> bytes | None:
    """Python cannot stop LLVM at Ctrl-C, but it can stop another process."""
    command = [sys.executable, "-P", assembler.__file__]
    try:
        done = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout
