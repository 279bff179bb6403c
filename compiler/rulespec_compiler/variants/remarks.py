"""What the author of changes should know, though they may be right: changes in, notes out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from rulespec_compiler.diagnostics import Diagnostic, Related, Severity
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.walk import walk
from rulespec_compiler.variants.afterwards import ends_within
from rulespec_compiler.variants.naming import name_of_line, pass_name, words_of
from rulespec_compiler.variants.result import Change
from rulespec_compiler.variants.tree import NOTES, Branch, rules_of

_MOST_LISTED = 5


def left_out_examples(lines: Sequence[n.Line]) -> Iterator[Diagnostic]:
    """The checker passes over an inherited example for a number of players that is ruled out."""
    credits = (one for line in lines if isinstance(line, n.Game) for one in line.body)
    count = next(
        (x.value for x in credits if isinstance(x, n.Credit) and x.name.text == "players"), None
    )
    match count:
        case n.Range(low=n.Number(value=least), high=n.Number(value=most)):
            allowed = range(least, most + 1)
        case n.Number(value=only):
            allowed = range(only, only + 1)
        case _:
            return
    left_out = [
        Related(line.span, f"for {players}")
        for line in lines
        if isinstance(line, n.Example) and line.span.source is not count.span.source
        if (players := _players_given(line)) is not None and players not in allowed
    ]
    if left_out:
        are, they = ("s are", "They are") if len(left_out) > 1 else (" is", "It is")
        yield Diagnostic(
            "example-left-out",
            count.span,
            f"{len(left_out)} example{are} for a number of players that this rules out. "
            f"{they} neither run nor printed.",
            'To keep one, `replace` it. To drop one, write `remove "Title"`. To let them be, write '
            '`accept example-left-out "set players", because "..."`.',
            severity=Severity.NOTE,
            related=tuple(left_out[:_MOST_LISTED]),
        )


def _players_given(example: n.Example) -> int | None:
    for node in (x for line in example.body if isinstance(line, n.Given) for x in walk(line)):
        match node:
            case n.Binary("is", n.Name("players"), n.Number(players)):
                return players
    return None


def skipped_additions(touched: Iterable[tuple[Change, Branch]]) -> Iterator[Diagnostic]:
    """`add to` puts lines last, where an earlier `end` passes them by."""
    for change, branch in touched:
        block = branch.principal()
        is_whole = isinstance(block.line, n.Routine) or pass_name(block.line)
        if change.verb != "add to" or not is_whole or block.group or block.removal():
            continue
        spans = [x.span for x in rules_of(change.new) if not isinstance(x, n.Finally)]
        body = block.lines()[0].body
        last = max((at for at, line in enumerate(body) if line.span in spans), default=0)
        above = n.Line(body=tuple(x for x in body[:last] if x.span not in spans), span=change.span)
        if end := next(ends_within(above), None):
            said = change.span.text.removesuffix(":")
            yield Diagnostic(
                "addition-skipped",
                change.span,
                f"These lines do not run when `end {end.name.text}` comes first.",
                f"To run them however it ends, write `{said.replace('add to', 'add after', 1)}:`. "
                f'If this is meant, write `accept addition-skipped "{said}", because "..."`.',
                severity=Severity.WARNING,
                related=(Related(end.span, "play leaves here"),),
            )


def stale_prose(touched: Iterable[tuple[Change, Branch]]) -> Iterator[Diagnostic]:
    """Prose is not checked against the rules, so a change may have made it untrue."""
    seen = set()
    for change, branch in touched:
        if change.verb == "declare" or isinstance(branch.line, (*NOTES, n.Section, n.Example)):
            continue
        if change.verb == "add to" and not rules_of(change.new):
            continue
        changed, holder = branch.principal(), branch.holder()
        # What is said about a kind or a table as a whole outlives a change to one cell.
        near = changed.body() if change.old or change.verb == "add to" else []
        if holder.parent and not isinstance(holder.line, n.Example | n.Game):
            near += holder.body()
        live = f"{{{change.target.split('.')[-1]}}}"
        for prose in near:
            if not isinstance(prose.line, n.Prose) or prose.removal() or prose in seen:
                continue
            words = words_of(prose)
            if prose.line.span.source is change.span.source or live in words:
                continue
            seen.add(prose)
            start = " ".join(words.split()[:6])
            yield Diagnostic(
                "review-prose",
                prose.line.span,
                f'"{change.variant}" changes `{change.target}`, so this text may be out of date.',
                f'If it is, write `remove "{start}"` among the changes, '
                f'or `replace "{start}":` with new text below.',
                severity=Severity.NOTE,
                related=(Related(change.span, "changed here"),),
            )


def replaced_names(replaced: Iterable[tuple[n.Line, Branch]]) -> Iterator[Diagnostic]:
    """A designer need not know every name inside a mechanic, and so may hit on one by chance."""
    for own, theirs in replaced:
        use = next(one.line for one in theirs.lineage() if isinstance(one.line, n.Use))
        name, mechanic = name_of_line(own), use.name.text
        yield Diagnostic(
            "replaces-mechanic",
            own.span,
            f"`{mechanic}` has a `{name}` of its own, and now uses this one in its place.",
            f"If that is meant, move it under the `use` line, below `replace {name}:`. If not, "
            "give it another name.",
            severity=Severity.WARNING,
            related=(Related(theirs.line.span, "the mechanic's own"),),
        )
