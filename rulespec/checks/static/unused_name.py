"""Finds a setting, table, definition, track, place, ranking, event or `let` that no rule uses.

Often the rule that should use it names something else, or has its number written out, so that
changing the setting changes nothing. Prose that prints the value counts as a use, and so does a
check; an example does not. Fields and pieces are left alone, since they may be only for print.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from rulespec.checks.reasoning.study import Study, contents_of, is_own
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, rules, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.world import Kind, Named, PlaceFamily

_WORDS: dict[type, str] = {
    rules.Setting: "setting", rules.Table: "table", rules.Define: "definition",
    rules.Track: "track", PlaceFamily: "place", rules.Ranking: "ranking", rules.Event: "event",
}  # fmt: skip


@check("unused-name", Severity.WARNING, every_count=True)
def unused_name(study: Study) -> Iterator[Problem]:
    used = set(_mentioned(study))
    words = Counter(x for text in _texts(study) for x in re.findall(r"\w+", text))
    for named in study.rules.declarations:
        word = _WORDS.get(type(named))
        if not word or named in used or not is_own(named.span) or named is study.rules.winner:
            continue
        # What is worked out before play, such as a range or a count of pieces, leaves no trace.
        is_folded = (
            isinstance(named, rules.Setting | rules.Table | rules.Define) and words[named.name]
        )
        is_for_bots = isinstance(named, rules.Define) and named.in_a_program
        if not (is_folded or is_for_bots or named.mechanic):
            message = f"No rule uses the {word} `{named.name}`."
            yield Problem(named.span, message, "Use it where it belongs, or remove it.")
    for line in study.lines(s.Let):
        is_event = heads.takes_chance(line.value, study.world)
        if line.variable not in used and is_own(line.span) and not is_event:
            message = f"No line uses `{line.variable.name}`."
            yield Problem(line.span, message, "Use it where it belongs, or remove it.")


def _texts(study: Study) -> Iterator[str]:
    """The lines that declare types and data, without the names that they declare."""
    named: list[Named] = [*study.rules.declarations]
    named += [field for kind in study.declared(Kind) for field in kind.fields]
    for one in named:
        spans = [one.span]
        if isinstance(one, rules.Table) and not one.is_field:
            spans += [row.span for row in one.rows.values()]
        for span in spans:
            text = span.source.line(span.line).partition("#")[0]
            # A variant may have given a definition another value than the one on its line.
            text = text.partition("=")[0] if isinstance(one, rules.Define) else text
            if not isinstance(one, rules.Example | rules.Section | rules.Claim):
                yield re.sub(rf"\b{re.escape(one.name)}\b", "", text, count=1)


def _mentioned(study: Study) -> Iterator[object]:
    game = study.rules
    named = [x for x in (*game.declarations, *game.powers, game.winner) if x]
    named += [field for kind in study.declared(Kind) for field in kind.fields]
    roots: list[object] = [contents_of(x) for x in named if not isinstance(x, rules.Example)]
    roots += [call.arguments for call in game.effects.values()]
    roots += [(x.start, x.limits) for x in game.tracks] + [grid.size for grid in study.world.grids]
    roots += [kind.count for kind in study.declared(Kind)]
    parts = list(walk.walk(tuple(roots)))
    written = [*game.notes, *(x for one in (*named, *parts) for x in getattr(one, "notes", ()))]
    parts += walk.walk(tuple(getattr(note, "parts", ()) for note in written))
    for part in parts:
        match part:
            case e.Read(what=found) | e.Best(ranking=found) | e.Local(variable=found):
                yield found
            case s.Announce(event=found) | rules.Raise(target=found):
                yield found
    yield from (one.event for one in study.routines)
