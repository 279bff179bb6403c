"""Checks the `game` header, the endings and the claims."""

from __future__ import annotations

import attrs

from rulespec_compiler.diagnostics import Diagnostic, RulesError, Span, UsageError, error, suggest
from rulespec_compiler.model import rules
from rulespec_compiler.model.world import Kind, World
from rulespec_compiler.semantics import expressions, kinds, modifiers, notes
from rulespec_compiler.semantics.context import Scope
from rulespec_compiler.syntax import nodes as n

MOST_PLAYERS = 16


def find(file: n.File) -> n.Game:
    header = next((line for line in file.lines if isinstance(line, n.Game)), None)
    if header is None or not any(_is_count(line) for line in header.body):
        at = header.span if header else Span(file.source, 1, 1, 1, 2)
        words = [
            word
            for line in [*file.lines, *(header.body if header else ())]
            for word in getattr(line, "words", ())
        ]
        if "game" in words or "players" in words:
            raise RulesError(*file.problems)
        fix = 'Start the file with `game "Title":`, and under it `players 2 to 4`.'
        message = "The file does not say what the game is called and how many can play."
        raise RulesError(*file.problems, Diagnostic("no-header", at, message, fix))
    return header


def _is_count(line: n.Line) -> bool:
    return isinstance(line, n.Credit) and line.name.text == "players"


def player_counts(header: n.Game) -> range:
    line = next(line for line in header.body if _is_count(line))
    assert isinstance(line, n.Credit)
    value = line.value
    ends = (value.low, value.high) if isinstance(value, n.Range) else (value, value)
    numbers = [end.value for end in ends if isinstance(end, n.Number)]
    if len(numbers) < 2 or not 1 <= numbers[0] <= numbers[1] <= MOST_PLAYERS:
        message = f"The number of players must lie between 1 and {MOST_PLAYERS}."
        raise error("out-of-range", value.span, message, "Write `players 2` or `players 2 to 4`.")
    return range(numbers[0], numbers[1] + 1)


def begin(header: n.Game, players: int | None) -> rules.Rules:
    counts = player_counts(header)
    players = counts[0] if players is None else players
    if players not in counts:
        allowed = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
        raise UsageError(f"{header.title} is for {allowed} players, not {players}.")
    return rules.Rules(header.title, header.span, counts, World(players))


def credits(header: n.Game, scope: Scope) -> None:
    context, game = scope.context, scope.context.rules
    seen: dict[str, Span] = {}
    for line in notes.rules_in(header):
        assert isinstance(line, n.Credit)
        name = line.name.text
        with context.apart():
            if name not in n.CREDITS:
                fix = suggest(name, n.CREDITS, f"The header can have: {', '.join(n.CREDITS)}.")
                context.unknown(line.name, f"`{name}` is not a line of the header.", fix)
            if seen.setdefault(name, line.span) is not line.span:
                context.twice(name, line.span, seen[name])
            if name != "players":
                text = line.value.value if isinstance(line.value, n.Text) else line.value.span.text
                game.credits[name] = text
    game.notes = notes.check(header.body, scope)


def declare_endings(lines: list[n.Line], scope: Scope) -> None:
    """Gives each ending its id, with a last one for when `play` runs out."""
    context = scope.context
    kind = kinds.register(context, Kind("Ending", "kind"), built_in=True)
    endings = context.rules.endings
    for line in lines:
        if isinstance(line, n.Ending):
            with context.apart():
                name = line.name
                if earlier := next((one for one in endings if one.name == name.text), None):
                    context.twice(name.text, name.span, earlier.span)
                id_ = kinds.add_thing(context, name.text, kind, name.span).id
                endings.append(rules.Ending(name.text, id_, **context.named(line, name)))
                notes.attach(endings[-1], line, scope)
    play = next((x for x in lines if isinstance(x, n.Routine) and x.role == "play"), None)
    if play:
        last = [None, *notes.rules_in(play)][-1]
        word = "turn" if isinstance(last, n.TakeTurns) else "step"
        word = last.name.text if isinstance(last, n.Repeat) and last.name else word
        name_ = f"last_{word}"
        while any(one.name == name_ for one in endings):
            name_ += "_played"
        id_ = kinds.add_thing(context, name_, kind, play.span).id
        endings.append(rules.Ending(name_, id_, span=play.span))


def ending(line: n.Ending, scope: Scope) -> None:
    made = scope.context.made.get(id(line))
    if isinstance(made, rules.Ending):
        modifiers.allow(line, scope.context, "in_a_program", *modifiers.MOMENT, *modifiers.ROUNDING)
        made.moment = modifiers.moment(line)
        made.condition = expressions.condition(line.condition, scope.for_line(line))


def claim(line: n.Claim, scope: Scope) -> rules.Claim:
    context, is_aim = scope.context, line.strength == "aim"
    allowed = ("with_bots",) if is_aim else modifiers.MOMENT
    modifiers.allow(line, context, *allowed, *modifiers.ROUNDING)
    scope = attrs.evolve(scope.for_line(line), purpose="aim" if is_aim else "check")
    condition, bots = (
        expressions.condition(line.condition, scope),
        modifiers.word(line, "with_bots"),
    )
    made = rules.Claim(line.title, line.strength, condition, **context.named(line, line))
    made.moment, made.bots = modifiers.moment(line), bots.text if bots else None
    context.made[id(line)] = made
    return made
