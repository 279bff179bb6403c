"""Finds a number that does not fit the track that it is put on.

It is an error if no value of the line fits. It is a warning if the line copies a column of the data
that has a row beyond the track, or adds to a track in a loop that is allowed more passes than the
track has room for. Other ways to leave a track are found in play, as `out-of-range`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from rulespec.checks.reasoning import values as v
from rulespec.checks.reasoning.conditions import reading
from rulespec.checks.reasoning.reasoner import Facts, Reasoner
from rulespec.checks.reasoning.study import Study, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types
from rulespec_compiler.model import statements as s


@check("outgrows-track", Severity.WARNING)
def outgrows_track(study: Study) -> Iterator[Problem]:
    read = reading(study)
    for line, facts in read.lines:
        if not isinstance(line, s.Change) or line.as_far_as_possible or not is_own(line.span):
            continue
        track = line.target.what
        if not isinstance(track.type, types.Number):
            continue
        room, found = v.of_type(track.type), read.reasoner.value(line.value, facts)
        if line.verb != "set":
            sign = "+" if line.verb == "add" else "-"
            found = v.combine(sign, read.reasoner.value(line.target, facts), found)
        name = f"`{line.target.span.text}`"
        ends = f"its track runs from {room.low:,} to {room.high:,}"
        fix = "Lengthen the track, or add `, as far as possible` if it should stop at the end."
        related = (Related(track.span, "the track"),)
        if found.has_some and not found.none and not (found & room).has_some:
            message = f"This makes {name} a number that is {found}, but {ends}."
            yield Problem(line.span, message, fix, related=related, severity=Severity.ERROR)
        elif row := _row_beyond(line, found.without(room), facts, read.reasoner):
            message = f"This can set {name} to {row.value}, but {ends}."
            yield Problem(
                line.span, message, fix, related=(Related(row.span, "from here"), *related)
            )
        elif (most := _grows_to(line, study)) is not None and most not in room:
            message = f"Pass by pass, this takes {name} to {most:,}, but {ends}."
            yield Problem(line.span, message, fix, related=related)


def _row_beyond(
    line: s.Change, beyond: v.Values, facts: Facts, reasoner: Reasoner
) -> rules.Row | None:
    node = line.value
    while isinstance(node, e.Convert):
        node = node.operand
    if line.verb == "set" and isinstance(node, e.Read) and isinstance(node.what, rules.Table):
        given = [reasoner.value(one, facts) for one in (node.subject, *node.arguments) if one]
        rows = reasoner.rows(node.what, given) if node.what.is_field else ()
        return next((x for x in rows if isinstance(x.value, int) and x.value in beyond), None)
    return None


def _changers(study: Study) -> dict[object, list[s.Line]]:
    found: dict[object, list[s.Line]] = defaultdict(list)
    for line in study.lines(s.Line):
        for store in study.changes([line]):
            found[store].append(line)
    return found


def _grows_to(line: s.Change, study: Study) -> int | None:
    """The value after all passes, if the line runs once in each and nothing else stops it."""
    track, reasoner = line.target.what, reading(study).reasoner
    assert isinstance(track, rules.Track)
    if line.verb == "set" or track.subject or not track.start or line.guard or line.repetition:
        return None
    start, step = reasoner.value(track.start, {}).only, reasoner.value(line.value, {}).only
    changers = study.once(_changers, lambda: _changers(study))[track]
    if start is None or step is None or any(one is not line for one in changers):
        return None
    stops = [one.condition for one in study.rules.endings]
    stops += [one.guard for one in study.lines(s.End)]
    for loop in study.lines(s.Repeat):
        how = loop.repetition
        if how and line in _every_pass(loop.body) and track not in study.reads((*stops, how.until)):
            passes = reasoner.passes(how).only
            return start + passes * (step if line.verb == "add" else -step) if passes else None
    return None


def _every_pass(block: s.Block, depth: int = 8) -> Iterator[s.Line]:
    for line in block if depth else ():
        yield line
        if isinstance(line, s.Step) and not line.guard:
            yield from _every_pass(line.body, depth)
        elif isinstance(line, s.Do) and line.call and not line.guard:
            yield from _every_pass(line.call.routine.body, depth - 1)
