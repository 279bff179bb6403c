"""`rulespec lsp`: the language server, on standard input and output."""

from __future__ import annotations

from typing import Annotated

import typer


def lsp(
    stdio: Annotated[
        bool, typer.Option("--stdio", help="Changes nothing. Some editors always pass it.")
    ] = True,
) -> None:
    """Run the language server. An editor starts it.

    \b
    Examples:
      rulespec lsp
    """
    from rulespec.lsp.server import serve

    serve()
