"""Lets examples that give different settings share one compiled game, if none can tell.

A game is compiled whole for each choice of settings, so without this the work would grow with the
size of the rules times the number of such examples. Every doubt counts as "it can tell".
"""

from __future__ import annotations

import contextlib
import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from rulespec.english.survey import contents
from rulespec.game import Game
from rulespec_compiler.diagnostics import RulesError, UsageError
from rulespec_compiler.graph.reach import reachable
from rulespec_compiler.graph.survey import Survey
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st
from rulespec_compiler.model.rules import Occasion
from rulespec_compiler.model.world import Named
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.walk import walk


def grouped(occasions: Iterable[Occasion]) -> list[tuple[Occasion, ...]]:
    """Those that may be able to share: they have the same players, and agree on each setting."""
    groups: list[list[Occasion]] = []
    for occasion in occasions:
        fitting = (group for group in groups if all(_agree(occasion, one) for one in group))
        if group := next(fitting, None):
            group.append(occasion)
        else:
            groups.append([occasion])
    return list(map(tuple, groups))


def _agree(one: Occasion, other: Occasion) -> bool:
    both = one.settings | other.settings
    is_alike = one.players == other.players and len(dict(both)) == len(both)
    return is_alike and bool(one.settings and other.settings)


def compilations(
    game_for: Callable[[Occasion], Game], group: Sequence[Occasion]
) -> Iterator[tuple[Occasion, list[Occasion]]]:
    """What to compile a game for, each time with the occasions of the group that it serves."""
    joint = Occasion(group[0].players, frozenset(pair for one in group for pair in one.settings))
    sharing: list[Occasion] = []
    if len(group) > 1:
        # Settings that are each allowed may still not go together.
        with contextlib.suppress(RulesError, UsageError):
            sharing = _indifferent(game_for(joint), joint, group)
    if sharing:
        yield joint, sharing
    yield from ((one, [one]) for one in group if one not in sharing)


def _indifferent(game: Game, joint: Occasion, group: Sequence[Occasion]) -> list[Occasion]:
    """The occasions whose examples depend on none of the settings that only the others give."""
    reach = _Reach(game)
    noticing = {
        Occasion.of(example)
        for example in game.rules.examples
        if Occasion.of(example) in group
        if reach.names(example) & dict(joint.settings - Occasion.of(example).settings).keys()
    }
    return [one for one in group if one not in noticing]


class _Reach:
    """Names are taken from the text, since the checker works some settings into types and tables.

    All but a rule or an example can bear on any example, and so can the words on a card.
    """

    def __init__(self, game: Game) -> None:
        rules = game.rules
        self._survey = Survey(rules)
        self._named: dict[str, set[str]] = defaultdict(set)
        self._always = {word for sheet in rules.sheets for word in re.findall(r"\w+", sheet.text)}
        for line in game.assembled.file.lines:
            names = {node.text for node in walk(line) if isinstance(node, n.Name)}
            if isinstance(line, n.Routine):
                self._named[line.name.text] |= names
            elif isinstance(line, n.Example):
                self._named[f'"{line.title}"'] |= names
            else:
                self._always |= names - {line.name.text} if isinstance(line, n.Setting) else names
        others = [*rules.declarations, *rules.endings, *rules.powers, rules.winner]
        roots = [one for one in others if one and not isinstance(one, ru.Routine | ru.Example)]
        roots += [one for one in rules.routines.values() if one.role == "setup"]
        self._called = functools.cache(self._callees)
        self._always |= self._names(reachable(roots, self._called))
        self._always |= self._names(call.routine for call in rules.effects.values())

    def _callees(self, named: Named) -> list[Named]:
        return [
            callee
            for node in contents(named)
            for callee in (
                [node.routine] if isinstance(node, st.Call) else self._survey.callees(node)
            )
        ]

    def _names(self, reached: Iterable[Named]) -> set[str]:
        routines = (one for one in reached if isinstance(one, ru.Routine))
        return {name for one in routines for name in self._named.get(one.name, ())}

    def names(self, example: ru.Example) -> set[str]:
        own = self._named[f'"{example.name}"']
        return self._always | own | self._names(reachable([example], self._called))
