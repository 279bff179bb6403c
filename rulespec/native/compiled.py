"""A program on the native engine: an engine in, the code for any build of it out.

Code comes in two tiers, with the same results. Quick code compiles in a moment. Optimised code
takes longer, and is made only when it is asked for or when the work ahead will repay it.
"""

from __future__ import annotations

import collections
import functools
import subprocess
import sys

from rulespec.engine import Engine
from rulespec.native import assembler, fingerprint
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
        self._codes: dict[tuple[Build, bool], Code] = {}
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
        if optimised is None:
            ready = self._codes.get((build, True)) or self._codes.get((build, False))
            return ready or self._cached(build, True) or self.code(build, False)
        code = self._codes.get((build, optimised)) or self._cached(build, optimised)
        return code or self._compiled(build, optimised)

    def code_for(self, build: Build, spent: float, ahead: float) -> Code:
        """For a long job: how many seconds its last part took, and about how many are left."""
        code = self.code(build)
        self._spent[build] += spent
        cost = SECONDS_TO_OPTIMISE + SECONDS_PER_BYTE * code.bytes
        # Time that is spent already counts too, or a long row of short jobs would stay slow.
        is_worth_it = SHARE_SAVED * max(ahead, self._spent[build]) > cost
        return self.code(build, True) if is_worth_it else code

    def assembly(self, build: Build) -> str:
        from rulespec.native.unit import Unit

        parts = self.reference.evaluator, build, self.tallies, self.faults(build)
        return Unit(*parts, assembler.has_deposit()).text()

    def _key(self, build: Build, optimised: bool) -> str:
        digests = self._digest, self._extras(build).digest()
        sources = fingerprint.of_compiler(), fingerprint.of_kernels(build.kernels)
        flags = build.checking, build.counting, build.stepwise, optimised
        return cache.key_of(digests, sources, flags, assembler.host())

    def _load(self, build: Build, optimised: bool, object_file: bytes) -> Code:
        code = Code(build, object_file, optimised, self.tallies.size)
        self._codes[build, optimised] = code
        return code

    def _cached(self, build: Build, optimised: bool) -> Code | None:
        kept = _OBJECT_FILES.read(self._key(build, optimised))
        return self._load(build, optimised, kept) if kept else None

    def _compiled(self, build: Build, optimised: bool) -> Code:
        text = self.assembly(build)
        object_file = (optimised and _optimise_apart(text)) or assembler.assemble(text, optimised)
        _OBJECT_FILES.write(self._key(build, optimised), object_file)
        return self._load(build, optimised, object_file)

    # ---- Positions

    def position(self, memory: Memory, code: Code) -> Buffer:
        """A block for a kernel, which calls `Game.derive` on it first."""
        position = buffer(code.size)
        self._packing.pack_into(position, 0, *memory)
        return position

    def memory(self, position: Buffer) -> Memory:
        return list(self._packing.unpack_from(position))


def _optimise_apart(text: str) -> bytes | None:
    """Python cannot stop LLVM at Ctrl-C, but it can stop another process."""
    command = [sys.executable, "-P", assembler.__file__]
    try:
        done = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout
