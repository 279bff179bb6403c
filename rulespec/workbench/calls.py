"""What the page may call: a method and JSON in, the method's result out.

Arguments are held to the method's annotations, so a method never sees a value of another type.
"""

from __future__ import annotations

import inspect
import types
import typing
from collections.abc import Callable
from typing import Any, TypeVar

from rulespec_compiler.diagnostics import UsageError

T = TypeVar("T")


class BadCall(UsageError):
    """The page has asked for something that it never should."""


def invoke(method: Callable[..., Any], arguments: object) -> Any:
    hints = typing.get_type_hints(method)
    try:
        if not isinstance(arguments, dict):
            raise TypeError("the arguments have no names")
        inspect.signature(method).bind(**arguments)
    except TypeError as problem:
        raise BadCall(f"The request does not fit: {problem}.") from None
    for name, value in arguments.items():
        if not _fits(value, hints[name]):
            raise BadCall(f"The request's `{name}` is of the wrong type.")
    return method(**arguments)


def _fits(value: object, hint: Any) -> bool:
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is types.UnionType:
        return any(_fits(value, part) for part in parts)
    if origin is list:
        return isinstance(value, list) and all(_fits(one, parts[0]) for one in value)
    if origin is dict:
        return isinstance(value, dict) and all(_fits(one, parts[1]) for one in value.values())
    return type(value) is hint


def at(items: list[T], index: int) -> T:
    if index not in range(len(items)):
        raise BadCall("That is no longer on offer.")
    return items[index]
