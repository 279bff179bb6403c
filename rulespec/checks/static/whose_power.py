"""Finds a line about one player that goes by the power of another.

A value with no subject, or a waived line, takes the powers of the variable named `player` if there
is one, and otherwise yours. So `add income to rival.points` pays the rival by your cards, and
below `choose player`, `move income from player.cash to your.cash` goes by theirs. Give the value an
owner: with `define player.income` and `raise player.income`, each line says `rival.income` or
`your.income`. A card's own value goes by your powers too, whoever holds the card.
"""

from __future__ import annotations

from collections.abc import Iterator

from rulespec.checks.reasoning.references import YOU, own_parts, references
from rulespec.checks.reasoning.study import Study, is_own, is_player
from rulespec.checks.registry import Problem, check
from rulespec_compiler.diagnostics import Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, walk
from rulespec_compiler.model import statements as s


@check("whose-power", Severity.WARNING, every_count=True)
def whose_power(study: Study) -> Iterator[Problem]:
    for line in study.everywhere(s.Line) if study.rules.powers else ():
        if not is_own(line.span):
            continue
        own = list(own_parts(line))
        if line.waivers and (
            odd := _mismatch(line, line.waivers, list(walk.walk(line)), None, study)
        ):
            yield _waived(line, *odd, study)
        elif line.waivers and (loop := _for_everyone(line, study)):
            yield _waived_for_all(line, loop, study)
        for value in own:
            if not isinstance(value, e.Raised) or not isinstance(value.base, e.Read):
                continue
            powers = tuple(power for power, _ in value.raises)
            if not value.base.subject and (odd := _mismatch(line, powers, own, value, study)):
                yield _raised(value.base, *odd)
            elif place := _lies_with_another(value, study):
                yield _of_anothers_card(value.base, place)
    for family in study.world.families if study.rules.powers else ():
        for value in filter(_goes_by_you, walk.find(family.holds, e.Raised)):
            yield Problem(
                value.span,
                f"`{family.name}` is no player's place, so no player's power changes its limit.",
                "Make it a player's place, or `require` the limit in the actions that fill it.",
            )


def _goes_by_you(value: e.Raised) -> bool:
    return any(isinstance(x, e.Word) for power, _ in value.raises for x in power.holders)


def _lies_with_another(value: e.Raised, study: Study) -> e.Expr | None:
    """The place of another player's that the subject was picked from, if your power counts."""
    subject = value.base.subject if isinstance(value.base, e.Read) else None
    place = references(study).home(subject) if subject and _goes_by_you(value) else None
    owner = place.subject if isinstance(place, e.Read) else None
    if not (owner and is_player(owner.type, study)) or references(study).of(owner, {}) is YOU:
        return None
    return None if isinstance(owner, e.Local) and _who(owner, study) == "you" else place


def _of_anothers_card(read: e.Read, place: e.Expr) -> Problem:
    return Problem(
        read.span,
        f"`{read.span.text}` goes by your powers, though the card lies in `{place.span.text}`.",
        "For its holder's powers, raise a value of the player's, such as `player.bonus`, and add "
        "`holder.bonus` to the card's. If yours are meant, `accept` this.",
    )


def _mismatch(
    line: s.Line,
    powers: tuple[e.InForce, ...],
    parts: list[object],
    value: e.Raised | None,
    study: Study,
) -> tuple[str, str] | None:
    """Whose power counts and whom the line is about, if they differ."""
    holder = next((x for one in powers for x in one.holders if is_player(x.type, study)), None)
    if holder is None:
        return None
    unsaid = {x for one in parts if isinstance(one, e.InForce) for x in one.holders if _unsaid(x)}
    inner = {x.variable for x in parts if isinstance(x, e.Binding | s.Let)}
    for around in parts if value else ():
        if isinstance(around, e.Each | e.Collect) and value in walk.walk(around):
            inner -= {x.variable for x in walk.children(around) if isinstance(x, e.Binding)}
    if value and isinstance(line, s.Choose | s.ForEach):
        inner -= {line.binding.variable} if value in walk.walk(line.binding.where) else set()
    named = (x for x in parts if isinstance(x, e.Local | e.Word) and x not in unsaid)
    players = (x for x in named if is_player(x.type, study))
    about = {_who(x, study) for x in players if getattr(x, "variable", None) not in inner}
    if any(isinstance(x, s.Decide | s.Choose | s.Do) and not x.player for x in parts):
        about |= {"you"} if not about or isinstance(line, s.Decide) else set()
    owner = _who(holder, study)
    if value and owner != "you" and about == {owner, "you"}:
        return owner, "you"  # It could be either's, and only the variable's name has decided.
    if owner in about or not about or (owner != "you" and about != {"you"}):
        return None
    return owner, min(about)


def _for_everyone(line: s.Line, study: Study) -> s.ForEach | None:
    """The loop, if the line goes by your power and does nothing but go through the players."""
    is_yours = any(isinstance(x, e.Word) for one in line.waivers for x in one.holders)
    lines = line.body if isinstance(line, s.Step) else (line,)
    first, *rest = [one for one in lines if not isinstance(one, s.Remark)] or [line]
    if is_yours and not rest and isinstance(first, s.ForEach) and first.binding.implied:
        return first if is_player(first.binding.variable.type, study) else None
    return None


def _unsaid(holder: e.Expr) -> bool:
    """Whether the holder was supplied, and is not the subject that the line gives."""
    said = holder.variable.name if isinstance(holder, e.Local) else "you"
    return holder.span.text not in (said, "your")


def _who(node: e.Expr, study: Study) -> str:
    if not isinstance(node, e.Local):
        return "you"
    given = study.arguments.get(node.variable, [node])
    is_you = all(references(study).of(one, {}) is YOU for one in given)
    return "you" if is_you else node.variable.name


def _of(player: str) -> str:
    return "your powers" if player == "you" else f"the powers of `{player}`"


def _raised(read: e.Read, owner: str, about: str) -> Problem:
    name, what = read.what.name, read.what
    is_plain = isinstance(what, rules.Setting) and isinstance(what.value, int)
    start = what.value if isinstance(what, rules.Setting) and is_plain else "..."
    meant, other = (f"{'your' if x == 'you' else x}.{read.span.text}" for x in (about, owner))
    return Problem(
        read.span,
        f"`{name}` goes by {_of(owner)} here, though the line is about `{about}`.",
        f"Give it an owner: declare it as `define player.{name} = {start}`, and write "
        f"`player.{name}` in the power. Here write `{meant}`, or `{other}` if that is meant.",
    )


def _waived(line: s.Line, owner: str, about: str, study: Study) -> Problem:
    card = study.world.things[line.waivers[0].card].name
    fix = f"Rename `{about}` to `player`, so that their own power counts."
    if about == "you":
        fix = f"Rename the variable `{owner}`, say to `other`, so that your own power counts."
    return Problem(
        line.span,
        f"Whether `{card}` waives this goes by {_of(owner)}, though it is about `{about}`.",
        fix,
    )


def _waived_for_all(line: s.Line, loop: s.ForEach, study: Study) -> Problem:
    card = study.world.things[line.waivers[0].card].name
    return Problem(
        loop.span,
        f"`{card}` waives this for everyone on its owner's turn, and otherwise for nobody.",
        "To spare its owner, name a line inside the loop with `, as NAME`, and waive that.",
    )
