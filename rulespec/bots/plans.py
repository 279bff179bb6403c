"""Bots by name: text such as `mcts:500:never=hold` or `mine.py:Careful` in, a `Plan` out.

A plan is plain data, with the text of a user's bot inside, so it can go to another machine.
"""

from __future__ import annotations

import re
import tokenize
from collections.abc import Sequence

import attrs

from rulespec.engine.machine import options_of
from rulespec_compiler.core.program import Decision, Option, Program
from rulespec_compiler.diagnostics import UsageError, suggest

BUILT_IN = ("random", "greedy", "mcts")
MOST_SIMULATIONS = 1_000_000
NEVER, FREELY, ALWAYS = range(3)

_OWN = re.compile(r"(?P<file>.+?\.py)(?::(?P<maker>\w+)(?=:|$))?(?P<rest>(?::.*)?)")


@attrs.frozen
class Plan:
    """`kind` is a built-in bot, or the file whose `source` defines `maker`.

    `budget` is in simulations, and None leaves it to the game.
    """

    name: str
    kind: str
    budget: int | None = None
    always: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    maker: str = ""
    source: str = attrs.field(default="", repr=False)

    @property
    def has_wishes(self) -> bool:
        return bool(self.always or self.never)

    def wish(self, option: Option) -> int:
        """A bot picks among those of the legal moves for which this is highest."""
        names = names_of(option)
        if names.intersection(self.never):
            return NEVER
        return ALWAYS if names.intersection(self.always) else FREELY

    def check(self, *programs: Program) -> None:
        """Raises `UsageError` if it names an action that none of the programs offers."""
        options = (option for program in programs for _, option in all_options(program))
        known = sorted(set[str]().union(*map(names_of, options)))
        for action in (*self.always, *self.never):
            if action not in known:
                fix = suggest(action, known, f"The actions are: {', '.join(known)}.")
                raise UsageError(f"The game has no action `{action}`. {fix}")


def names_of(option: Option) -> set[str]:
    return {option.name, *(one.name for one in (option.routine, *option.menus) if one)}


def all_options(program: Program) -> list[tuple[int, Option]]:
    """Each option of each decision, with its block. Tables of options go by this order."""
    exits = ((number, program.block(number).exit) for number in program.blocks)
    return [
        (number, option)
        for number, decision in exits
        if isinstance(decision, Decision)
        for option in options_of(decision)
    ]


def plan_of(text: str) -> Plan:
    text = text.strip()
    if own := _OWN.fullmatch(text):
        plan = Plan(text, own["file"], maker=own["maker"] or "Bot", source=_read(own["file"]))
        parts = own["rest"].split(":")[1:]
    else:
        kind, *parts = text.split(":")
        if kind.lower() not in BUILT_IN:
            otherwise = f"The bots are: {', '.join(BUILT_IN)}, or your own as FILE.py:CLASS."
            raise UsageError(f"There is no bot `{kind}`. {suggest(kind, BUILT_IN, otherwise)}")
        plan = Plan(":".join([kind.lower(), *parts]), kind.lower())
    for part in parts:
        plan = _with(plan, part)
    if both := set(plan.always) & set(plan.never):
        raise UsageError(f"A bot cannot both always and never take `{min(both)}`.")
    return plan


def _with(plan: Plan, part: str) -> Plan:
    match part.partition("="):
        case ("always", "=", action) if action:
            return attrs.evolve(plan, always=(*plan.always, action))
        case ("never", "=", action) if action:
            return attrs.evolve(plan, never=(*plan.never, action))
        case (number, "", "") if re.fullmatch(r"[0-9]{1,18}", number) and plan.kind == "mcts":
            if not 1 <= int(number) <= MOST_SIMULATIONS:
                raise UsageError(f"`mcts` takes 1 to {MOST_SIMULATIONS:,} simulations.")
            return attrs.evolve(plan, budget=int(number))
    raise UsageError(
        f"`{part}` means nothing in the bot `{plan.name}`. After a colon comes `always=ACTION`, "
        "`never=ACTION`, or for `mcts` a number of simulations."
    )


def _read(file: str) -> str:
    try:
        with tokenize.open(file) as opened:
            return opened.read()
    except (OSError, SyntaxError, ValueError) as problem:
        why = getattr(problem, "strerror", None) or "it is not Python text"
        raise UsageError(f"The bot `{file}` cannot be read: {why}.") from None


def seated(plans: Sequence[Plan], players: int) -> tuple[Plan, ...]:
    """A plan for each seat, from as many or from one for all."""
    if len(plans) not in (1, players):
        raise UsageError(f"--bots names {len(plans)} seats, and the game has {players}.")
    return tuple(plans) * (players // len(plans))
