"""Finds the loops over players whose result depends on who goes first.

A reader takes "for each player" to mean all at once. That is only right if no pass can affect a
later one, so the others must be told as going round the table.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from rulespec.english.names import bare
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import statements as st
from rulespec_compiler.model import types
from rulespec_compiler.model.walk import find
from rulespec_compiler.model.world import Named

_Nodes = Mapping[Named, list[object]]


def in_seat_order(rules: ru.Rules, nodes: _Nodes, hosts: Iterable[Named]) -> set[st.ForEach]:
    at_once = (one for one in rules.endings if one.condition and not one.moment)
    watched = {what for ending in at_once for what in _read_by(nodes[ending], nodes)}
    return {
        loop
        for host in hosts
        for loop in nodes[host]
        if isinstance(loop, st.ForEach) and _is_over_seats(rules, loop.binding)
        if _matters(loop, set() if getattr(host, "role", None) == "setup" else watched)
    }


def _is_over_seats(rules: ru.Rules, binding: ex.Binding) -> bool:
    """Whether it goes through the players with no order of its own."""
    source, type_ = bare(binding.source), binding.variable.type
    is_player = isinstance(type_, types.Thing) and type_.ids <= rules.world.player_type.ids
    is_all = isinstance(source, ex.Word) and source.word == "everyone"
    return is_player and (is_all or isinstance(source, ex.Members))


def _read_by(found: Iterable[object], nodes: _Nodes) -> Iterator[Named]:
    for node in found:
        if isinstance(node, ex.Read):
            yield node.what
            if isinstance(node.what, ru.Define):
                yield from _read_by(nodes.get(node.what, ()), nodes)


def _matters(loop: st.ForEach, watched: set[Named]) -> bool:
    """`watched` is what an ending reads after every step, and so could stop the loop part-way."""
    lines = list(find(loop.body, st.Line))
    if any(isinstance(line, st.Do | st.Decide | st.Choose) for line in lines):
        return True
    if any(True for _ in find(loop.body, ex.Best)):
        return True
    moves = [line for line in lines if isinstance(line, st.Move | st.Deal)]
    targets = [line.target for line in lines if isinstance(line, st.Change)]
    targets += [read for line in moves if (read := _place(line.destination))]
    sources = [read for line in moves if (read := _place(line.source or _moved(line)))]
    if watched & {read.what for read in (*targets, *sources)}:
        return True

    def is_own(read: ex.Read) -> bool:
        owner = read.subject and bare(read.subject)
        return isinstance(owner, ex.Local) and owner.variable is loop.binding.variable

    others = {read.what for read in targets if read.subject and not is_own(read)}
    if any(read.what in others and read not in targets for read in find(loop.body, ex.Read)):
        return True
    return any(
        (line.up_to if isinstance(line, st.Deal) else line.as_far_as_possible)
        and (source := _place(line.source))
        and not is_own(source)
        for line in moves
    )


def _moved(line: st.Move | st.Deal) -> ex.Expr | None:
    return line.what if isinstance(line, st.Move) else None


def _place(expr: ex.Expr | None) -> ex.Read | None:
    found = expr and bare(expr)
    return found if isinstance(found, ex.Read) and isinstance(found.type, types.Place) else None
