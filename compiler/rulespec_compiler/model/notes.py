"""The author's own words: prose, rulings and phrases. They never affect play."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from rulespec_compiler.diagnostics import Span

if TYPE_CHECKING:
    from rulespec_compiler.model.expressions import Expr
    from rulespec_compiler.model.world import Kind


@attrs.frozen(eq=False)
class Prose:
    """A paragraph: the `>` lines that follow each other, with each `{name}` resolved."""

    parts: tuple[str | Expr | Kind, ...]
    span: Span


@attrs.frozen
class Ruling:
    text: str
    span: Span


@attrs.frozen(eq=False)
class Written:
    """The phrase for a name, or for one `value` of it.

    A `Local` part stands for the argument given for that parameter. Under a kind of number, the
    part is the number itself. Under a grid, `value` is the word that is replaced, such as "row".
    """

    parts: tuple[str | Expr | Kind, ...]
    value: Expr | str | None
    span: Span


Note = Prose | Ruling | Written
