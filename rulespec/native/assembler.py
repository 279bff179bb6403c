"""LLVM assembly in, an object file for this processor out. All use of llvmlite is here.

Run as a script it optimises standard input, so that a long compilation can be interrupted. That
is why it imports nothing else of rulespec.
"""

from __future__ import annotations

import functools
import sys
import threading
from typing import Any

QUICK, FAIR, OPTIMISED = range(3)
"""Tiers of code. Fair code has the passes of quick code, but its registers are chosen with care."""

_LOCK = threading.Lock()
_SMALL_MODULE = 10_000
"""Up to so many lines, inlining freely takes little longer."""
_SLOW_DEPOSIT = ("bdver", "znver1", "znver2")
"""These processors have `pdep`, but take longer for it than a loop does."""


@functools.cache
def _llvm() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm


def check() -> None:
    """Raises `ImportError` or `OSError` if machine code cannot be made or run here."""
    _llvm().check_jit_execution()


@functools.cache
def host() -> tuple[str, ...]:
    """The system, the processor, its features and the version of LLVM."""
    llvm = _llvm()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return (
        llvm.get_process_triple(),
        llvm.get_host_cpu_name(),
        features,
        str(llvm.llvm_version_info),
    )


def has_deposit() -> bool:
    _, processor, features, _ = host()
    return "+bmi2" in features.split(",") and not processor.startswith(_SLOW_DEPOSIT)


def _machine(level: int) -> Any:
    triple, processor, features, _ = host()
    target = _llvm().Target.from_triple(triple)
    addresses = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(processor, features, level, addresses, jit=True)


def assemble(text: str, tier: int) -> bytes:
    llvm, optimised = _llvm(), tier == OPTIMISED
    with _LOCK:
        machine = _machine(tier)
        module = llvm.parse_assembly(text, llvm.create_context())
        module.triple, module.data_layout = host()[0], str(machine.target_data)
        module.verify()
        tuning = llvm.create_pipeline_tuning_options(speed_level=2 if optimised else 0)
        tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_interleaving = False
        builder = llvm.create_pass_builder(machine, tuning)
        if optimised:
            passes = builder.getModulePassManager()
        else:
            passes = llvm.create_new_module_pass_manager()
            passes.add_sroa_pass()
            passes.add_simplify_cfg_pass()
        passes.run(module, builder)
        code: bytes = machine.emit_object(module)
    return code


class Loaded:
    """An object file in memory. Its functions live as long as this does."""

    def __init__(self, code: bytes) -> None:
        llvm = _llvm()
        with _LOCK:
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine(0))
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            self._engine.finalize_object()
        self._code = code

    def address(self, name: str) -> int:
        address: int = self._engine.get_function_address(name)
        return address


def _tune(text: str) -> None:
    """LLVM's options hold for the whole process, so only the script sets them."""
    # A wide copy of words that were just stored one by one has to wait for those stores.
    options = ["-combiner-store-merging=false", "-min-jump-table-entries=12"]
    if text.count("\n") < _SMALL_MODULE:
        options.append("-inline-threshold=1000")
    for option in options:
        _llvm().set_option("", option)


if __name__ == "__main__":
    _text = sys.stdin.read()
    _tune(_text)
    sys.stdout.buffer.write(assemble(_text, OPTIMISED))
