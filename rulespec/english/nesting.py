"""What can run inside what: turns inside turns, events inside themselves, eliminations in loops."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator

from rulespec.english import grammar
from rulespec.english.names import bare
from rulespec.english.survey import Survey, holds, inside, is_you
from rulespec_compiler.diagnostics import Span
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types


class Nesting:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey

    def _run_by(self, roots: Iterable[object], but_for: ru.Event | None = None) -> Iterator[object]:
        """These nodes, and those of every routine that they lead to, except by way of the event."""
        waiting, seen = list(roots), set[ru.Routine]()
        while waiting:
            yield (node := waiting.pop())
            called: Iterable[ru.Routine] = ()
            match node:
                case st.Call():
                    called = [node.routine]
                case st.DoEffect():
                    called = self._survey.card_effects
                case st.Announce() if node.event is not but_for:
                    called = node.event.triggers
            for routine in set(called) - seen:
                seen.add(routine)
                waiting += self._survey.nodes.get(routine, ())

    @functools.cached_property
    def inner_turns(self) -> frozenset[Span]:
        """Each `take turns` that can start while some player is acting."""
        roots: list[object] = []
        for node in self._survey.in_play:
            if isinstance(node, st.TakeTurns | st.Together):
                roots += inside(*node.body)
            elif isinstance(node, st.Do | st.DoEffect | st.Decide) and node.player:
                roots += inside(node)
        return frozenset(one.span for one in self._run_by(roots) if isinstance(one, st.TakeTurns))

    @functools.cached_property
    def asked(self) -> frozenset[Span]:
        """Each `end` that a player can reach when asked, outside any turns of their own."""
        lines = (x for x in self._survey.in_play if isinstance(x, st.Do | st.DoEffect | st.Decide))
        nodes = list(self._run_by(inside(*(x for x in lines if x.player and not is_you(x.player)))))
        own = self._run_by(inside(*(x for x in nodes if isinstance(x, st.TakeTurns))))
        ends = {node.span for node in nodes if isinstance(node, st.End)}
        return frozenset(ends - {node.span for node in own if isinstance(node, st.End)})

    def can_be_fewer(self, players: ex.Word) -> bool:
        """Whether some of the `players` may be out of the game by the time that this is read."""
        return self._survey.eliminates and players.span in self._after_setup

    @functools.cached_property
    def _after_setup(self) -> frozenset[Span]:
        survey = self._survey
        setup = (x for x in survey.played if isinstance(x, ru.Routine) and x.role == "setup")
        early = {
            x.span
            for x in self._run_by(inside(*(line for one in setup for line in one.body)))
            if isinstance(x, ex.Word)
        }
        hosts = (x for x in survey.played if isinstance(x, ru.Routine | ru.Define | ru.Ending))
        words = (x for host in hosts for x in survey.nodes[host] if isinstance(x, ex.Word))
        return frozenset(word.span for word in words) - early

    def comes_after_others(self, last: st.Repeat | st.TakeTurns, noun: str) -> bool:
        """Whether play has had turns, or passes of this name, before the loop that ends it."""
        bodies = (one.body for one in self._survey.rules.routines.values() if one.role == "play")
        earlier = inside(*(line for body in bodies for line in body if line is not last))
        for node in self._run_by(earlier):
            if isinstance(node, st.TakeTurns) and noun == "turn":
                return True
            counter = node.counter if isinstance(node, st.Repeat) else None
            if counter and grammar.words(counter.what.name) == noun:
                return True
        return False

    def _handling(self, event: ru.Event) -> list[object]:
        nodes = self._survey.nodes
        return list(self._run_by(node for rule in event.triggers for node in nodes.get(rule, ())))

    def can_wait(self, event: ru.Event) -> set[Span]:
        """The lines that can announce the event while it is being handled."""
        return _announcing(event, self._handling(event))

    def always_waits(self, line: st.Announce) -> bool:
        if line.span not in self.can_wait(line.event):
            return False
        survey = self._survey
        starts = (
            host
            for host in survey.played
            if not isinstance(host, ru.Routine) or host.role in ("setup", "play")
        )
        roots = (node for host in starts for node in survey.nodes[host])
        return line.span not in _announcing(line.event, self._run_by(roots, but_for=line.event))

    def can_be_left(self, event: ru.Event) -> bool:
        """Whether an `end` in its rules can name a block that began before them."""
        nodes = self._handling(event)
        own = {rule.name for rule in event.triggers} | {"play"}
        own |= {node.routine.name for node in nodes if isinstance(node, st.Call)}
        own |= {node.name for node in nodes if isinstance(node, st.Line) and node.name}
        return any(isinstance(node, st.End) and node.block not in own for node in nodes)

    def eliminates_in_a_loop(self) -> bool:
        """Whether a `for each player`, other than over `others`, can eliminate someone."""
        seats = self._survey.rules.world.player_type.ids
        for loop in self._survey.in_play:
            if isinstance(loop, st.ForEach):
                item, source = loop.binding.variable.type, bare(loop.binding.source)
                is_seats = isinstance(item, types.Thing) and item.ids <= seats
                is_others = isinstance(source, ex.Word) and source.word == "others"
                body = self._run_by(inside(*loop.body))
                if is_seats and not is_others and holds(body, st.Eliminate):
                    return True
        return False

    def goes_on_after_eliminating(self) -> bool:
        """Whether some rule, outside any turns of its own, has lines after an `eliminate`."""
        for host in self._survey.played:
            nodes = self._survey.nodes[host]
            turns = (node for node in nodes if isinstance(node, st.TakeTurns | st.Together))
            apart = {node.span for node in inside(*turns) if isinstance(node, st.Line)}
            lines = [one for one in nodes if isinstance(one, st.Line) and one.span not in apart]
            if holds([one for one in lines if not isinstance(one, st.Remark)][:-1], st.Eliminate):
                return True
        return False


def _announcing(event: ru.Event, nodes: Iterable[object]) -> set[Span]:
    return {node.span for node in nodes if isinstance(node, st.Announce) and node.event is event}
