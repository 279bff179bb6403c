"""`rulespec explain`: what a finding's code means."""

from __future__ import annotations

from typing import Annotated

import typer

from rulespec.cli import completing
from rulespec.cli.options import AsJson


def explain(
    code: Annotated[
        str | None,
        typer.Argument(
            metavar="[CODE]", help="As in `error[CODE]`.", autocompletion=completing.codes
        ),
    ] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print every page.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say what a finding's code means, or list all the codes.

    \b
    Examples:
      rulespec explain empty-pile
      rulespec explain
    """
    import textwrap

    from rulespec.checks import reference
    from rulespec.cli import output
    from rulespec_compiler.diagnostics import UsageError, suggest

    pages = reference.codes()
    wanted = code and code.rpartition("[")[2].strip("]: ").lower().replace("_", "-")
    if code is not None and wanted not in pages:
        fix = suggest(code, pages, "`rulespec explain` lists them all.")
        raise UsageError(f"No finding has the code `{code}`. {fix}")
    chosen = [pages[wanted]] if wanted else list(pages.values())
    if as_json:
        output.emit({"codes": [{"code": x.code, "group": x.group, "text": x.text} for x in chosen]})
    elif wanted:
        paragraphs = (textwrap.fill(part, 96) for part in chosen[0].text.split("\n\n"))
        output.say("\n\n".join([f"{wanted} ({chosen[0].group.lower()})", *paragraphs]))
    elif markdown:
        output.say(reference.manual().rstrip())
    else:
        for index, group in enumerate(dict.fromkeys(page.group for page in chosen)):
            output.say("\n" * bool(index) + group)
            for page in (one for one in chosen if one.group == group):
                summary = textwrap.shorten(page.summary.split(". ")[0], 76, placeholder="...")
                output.say(f"  {page.code:<21} {summary.removesuffix('.')}.")
