"""Finds a `for each player` that asks or changes the same player every time.

The loop does not change who `you` are, so a `must`, `may` or `choose` in it goes to whoever is
acting, and so does `add 1 to your.points`, also in a rule that the loop calls. Write
`ask player to ...` or `player.points`, or use `take turns, once each`.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.references import YOU, references
from rulespec.checks.reasoning.study import Study, is_own, player_loops
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Related, Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import statements as s
from rulespec_compiler.model import walk
from rulespec_compiler.model.world import Named


@check("same-player", Severity.WARNING)
def same_player(study: Study) -> Iterator[Problem]:
    for loop in player_loops(study):
        player = loop.binding.variable
        if any(local.variable is player for local in walk.find(loop.body, e.Local)):
            continue
        if (line := next(_asking_you(loop.body), None)) and is_own(line.span):
            yield Problem(
                line.span,
                f"This asks whoever is acting each time: nothing here uses `{player.name}`.",
                f"Write `ask {player.name} to ...`. If one player is meant to do it several times, "
                "repeat the line with `, exactly N times`.",
                related=(Related(loop.span, "this does not change who `you` are"),),
            )
        elif is_own(loop.span) and _is_unfiltered(loop.binding):
            yield from _changing_you(loop, study)


def _is_unfiltered(binding: e.Binding) -> bool:
    """A loop over only some players may be there to count them."""
    source = binding.source.items if isinstance(binding.source, e.InOrder) else binding.source
    is_all = isinstance(source, e.Members) or getattr(source, "word", "") in ("everyone", "others")
    return is_all and not binding.where


def _changing_you(loop: s.ForEach, study: Study) -> Iterator[Problem]:
    name = loop.binding.variable.name
    for changed, line in references(study).all_changes(loop.body, {}):
        if isinstance(changed, tuple) and changed[1] is YOU and isinstance(changed[0], Named):
            what = changed[0].name
            calls = (x.call for x in walk.find(loop.body, s.Do) if x.call and not x.player)
            call = None if line in walk.walk(loop.body) else next(calls, None)
            fix = f"ask {name} to {call.span.text}" if call else f"{name}.{what}"
            yield Problem(
                loop.span,
                f"This changes `your.{what}` each time, for whoever is acting: nothing here uses "
                f"`{name}`.",
                f"Write `{fix}`. If one player is meant to have it several times, use "
                f"`repeat, exactly count({_group(loop.binding)}) times:`.",
                related=(Related(line.span, "the loop does not change who `you` are here"),),
            )
            return


def _group(binding: e.Binding) -> str:
    return "everyone" if binding.implied else binding.source.span.text


def _asking_you(node: object) -> Iterator[s.Line]:
    for line in walk.children(node):
        if isinstance(line, s.Decide | s.Choose) and not line.player:
            yield line
        elif isinstance(line, s.Line) and not isinstance(line, s.TakeTurns | s.Together):
            yield from _asking_you(line)
