"""How a score adds up: a position in, each line of `winner` with its value and its terms out.

What depends on hidden cards is not worked out, so anyone at the table may read it.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator

import attrs

from rulespec.engine import Engine, State
from rulespec.engine.machine import Halt
from rulespec.english import grammar
from rulespec_compiler.graph import lower
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import rules, types, walk

MINUS = "\N{MINUS SIGN}"


@attrs.frozen
class Figure:
    """`value` is a definition for one player, and so is each of its `terms`."""

    value: rules.Define
    terms: tuple[rules.Define, ...]

    @property
    def is_named(self) -> bool:
        """Whether it is one value with a name, and no calculation."""
        return all(word.isalnum() for word in self.value.name.split(" "))


class Scoring:
    def __init__(self, game: rules.Rules) -> None:
        assert game.winner
        self.rules = game
        self.figures = list({x.value.name: x for x in _figures(game.winner)}.values())

    @functools.cached_property
    def _engine(self) -> Engine:
        """Definitions take no room in a position, so this one reads those of the game itself."""
        added = [one for figure in self.figures for one in (figure.value, *figure.terms)]
        declarations = [*self.rules.declarations, *added]
        return Engine(lower(attrs.evolve(self.rules, declarations=declarations)))

    def lines(self, state: State, only_sums: bool = False) -> list[str]:
        """One for each player, or one in all if they stand or fall together."""
        figures = [one for one in self.figures if one.terms or not only_sums]
        program, out = state.engine.program, state.view(None)["eliminated"]
        assert isinstance(out, list)
        lines = []
        for seat in range(1 if program.cooperative else self.rules.players):
            said = [words for one in figures if (words := self._told(one, state, seat + 1))]
            if said and self.is_hidden and not only_sums:
                said.insert(0, f"{self._name(figures[0], state)} not known (hidden cards)")
            who = "Everyone" if program.cooperative else f"Player {seat + 1}"
            if said and seat not in out:
                lines.append(f"{who}: {'; '.join(said)}.")
        return lines

    @property
    def is_hidden(self) -> bool:
        """Whether what counts first depends on hidden cards."""
        readable = dict(self._engine.program.values)
        return any(figure.value not in readable for figure in self.figures[:1])

    def _name(self, figure: Figure, state: State) -> str:
        define = figure.value
        assert define.value and define.subject
        if figure.is_named:
            return define.name
        return state.engine.words.english.value_of(define.value, define.subject)

    def _told(self, figure: Figure, state: State, player: int) -> str | None:
        total, *terms = (self._read(x, state, player) for x in (figure.value, *figure.terms))
        if total is None:
            return None
        value = state.engine.words.value(total, figure.value.type)
        between = " " if figure.is_named else ": " if figure.value.type == types.TRUTH else " is "
        said = f"{self._name(figure, state)}{between}{value}"
        if not terms or None in terms:
            return said
        sum_ = " ".join(
            f"{MINUS if value < 0 else '+'} {abs(value):,} ({term.name})"
            for term, value in zip(figure.terms, terms, strict=True)
            if value is not None
        )
        return f"{said} = {sum_.removeprefix('+ ')}"

    def _read(self, define: rules.Define, state: State, player: int) -> int | None:
        function = dict(self._engine.program.values).get(define)
        if function is None:
            return None
        try:
            given = [player][: len(function.parameters)]
            return int(self._engine.evaluator.call(state.memory, function, *given))
        except Halt:
            return None  # It reads a track that has not been set yet.


def _figures(ranking: rules.Ranking) -> Iterator[Figure]:
    values = [*filter(None, [ranking.score]), *(line.value for line in ranking.criteria)]
    for value in values:
        if isinstance(value, e.Best):
            yield from _figures(value.ranking)
            continue
        sides = (value.left, value.right) if isinstance(value, e.Compare) else (value,)
        own = [
            x
            for x in sides
            if any(one.variable is ranking.variable for one in walk.find(x, e.Local))
        ]
        for side in own or sides:
            if isinstance(side.type, types.Number | types.Truth) and any(walk.find(side, e.Read)):
                yield _figure(side, ranking.variable)


def _figure(value: e.Expr, player: e.Variable) -> Figure:
    name, terms = value.span.text.replace(f"{player.name}.", ""), list[rules.Define]()
    match value:
        case e.Read(what=rules.Define(parameters=()) as total, subject=None | e.Local()):
            terms = [
                rules.Define(
                    grammar.words(x.name or ""), total.subject, (), types.Number(), None, (x,)
                )
                for x in total.parts
                if x.role != "case"
            ]
    words = name.replace("_", " ")
    return Figure(rules.Define(words, player, (), value.type, value), tuple(terms))
