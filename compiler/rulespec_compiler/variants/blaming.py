"""Who is to blame: a fault in inherited or borrowed rules in, the lines that led to it out."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import attrs

from rulespec_compiler.diagnostics import Diagnostic, Related, Severity, Span
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.walk import walk
from rulespec_compiler.variants.contents import member_name
from rulespec_compiler.variants.finding import Finder
from rulespec_compiler.variants.naming import name_of_line

if TYPE_CHECKING:
    from rulespec_compiler.variants.result import Assembled, Change

_MOST_CAUSES = 3
_DOES = {
    "set": "sets",
    "add": "adds to",
    "add to": "adds to",
    "add before": "adds lines before",
    "add after": "adds lines after",
    "remove": "removes",
    "replace": "replaces",
    "wrap": "wraps",
    "declare": "adds",
}


def blame(game: Assembled, found: Diagnostic) -> Diagnostic:
    found = _with_own_let(_with_wider_range(found, game.changes), game.changes)
    found = _with_own_uses(_with_original(found, game.changes), game)
    path = found.span.source.path
    author = next((one for one in game.variants if one.layer.span.source.path == path), None)
    suspects = [one for one in game.variants if not (author and author.layer.knows(one.layer))]
    if not suspects or found in game.file.problems or found in game.warnings:
        return found
    sources = {one.layer.span.source for one in suspects}
    changes = [change for change in game.changes if change.span.source in sources]
    home = next((line for line in game.file.lines if _holds(line, found.span)), None)
    causes = [
        Related(change.span, f'"{change.variant}" {_DOES[change.verb]} `{change.target}` here')
        for change in _causes(found, home, changes, game.file.lines)[:_MOST_CAUSES]
    ]
    if not causes and found.severity is Severity.ERROR:
        causes = [
            Related(one.layer.span, f'found with the variant "{one.title}"') for one in suspects
        ]
    shown = {found.span, *(one.span for one in found.related)}
    related = (*found.related, *(one for one in causes if one.span not in shown))
    if found.code == "example-failed" and isinstance(home, n.Example):
        finder = Finder(game.tree, None)
        branch = next(one for one in finder.trails if one.line.span is home.span)
        target = finder.path_of(branch)
        fix = (
            f'The example was written without "{suspects[-1].title}". If the difference is '
            f"intended, write `remove {target}` among that variant's changes, or "
            f"`replace {target}:` with the example's new lines below it. "
            "`remove each example` drops them all."
        )
        return attrs.evolve(found, related=related, fix=fix)
    return attrs.evolve(found, related=related)


def _with_wider_range(found: Diagnostic, changes: Iterable[Change]) -> Diagnostic:
    """A variant's author cannot widen a range where it is declared, but can declare it again."""
    for change in changes if found.code == "out-of-range" else ():
        match change.new:
            case [n.Setting() | n.Track() as line] if (
                change.verb == "set" and line.value and line.value.span == found.span
            ):
                start = line.span.text.partition(":")[0]
                value = "..." if isinstance(line.value, n.Binary) else line.value.span.text
                fix = (
                    f"Change the value, or write `replace {change.target}:` and under it "
                    f"`{start}: ... = {value}` with a wider range."
                )
                return attrs.evolve(found, fix=fix)
    return found


def _with_own_let(found: Diagnostic, changes: Iterable[Change]) -> Diagnostic:
    """Lines under `add after` may have become a `finally` that their author never wrote."""
    for change in changes if found.message.startswith("`finally` can run before") else ():
        if change.verb == "add after" and any(_holds(line, found.span) for line in change.new):
            message = f"`{change.target}` can end before `{found.span.text}` has its value."
            fix = "Work the value out again here, or put these lines under `add to` instead."
            return attrs.evolve(found, message=message, fix=fix)
    return found


def _with_original(found: Diagnostic, changes: Iterable[Change]) -> Diagnostic:
    """A value that a `set` names is the new one, also in its condition."""
    for change in changes if found.code == "circular" else ():
        is_there = (change.span.source, change.span.line) == (found.span.source, found.span.line)
        if change.verb == "set" and is_there:
            return attrs.evolve(found, fix="For the value as it was, write `original`.")
    return found


def _with_own_uses(found: Diagnostic, game: Assembled) -> Diagnostic:
    """A fault in the library is mended in the game, so it shows where the game leads there."""
    own = {game.file.source.path, *(one.layer.span.source.path for one in game.variants)}
    if found.span.source.path in own or any(one.span.source.path in own for one in found.related):
        return found
    rules = [line for line in game.file.lines if not isinstance(line, n.Example)]
    borrowed = [line for line in rules if isinstance(line, n.Declaration) and line.mechanic]
    homes = [line for line in borrowed if _holds(line, found.span)]
    if not homes:
        return found
    names = {_own_name(line) for line in homes if not isinstance(line, n.Needs)}
    met: set[str] = set()
    uses: list[n.Name] = []
    while names and not uses:
        words = (one for line in rules for one in walk(line) if isinstance(one, n.Name))
        uses = [one for one in words if one.text in names and one.span.source.path in own]
        met |= names
        names = {_own_name(line) for line in borrowed if _words(line) & names} - met
    uses = uses or [
        use.line.name
        for use in game.tree.descendants()
        if isinstance(use.line, n.Use) and use.line.span.source.path in own
        if any(_holds(line, found.span) for line in use.lines())
    ]
    related = (Related(one.span, f"the game uses `{one.text}` here") for one in uses[:_MOST_CAUSES])
    return attrs.evolve(found, related=(*found.related, *related))


def _holds(declaration: n.Line, span: Span) -> bool:
    return any(
        node.span.source.path == span.source.path
        and node.span.line <= span.line <= node.span.end_line
        for node in walk(declaration)
    )


def _causes(
    found: Diagnostic, home: n.Line | None, changes: list[Change], lines: Sequence[n.Line]
) -> list[Change]:
    """The changes closest to a fault: to the values at the caret, its line, or its whole rule."""
    quoted = " ".join(re.findall("`([^`]*)`", found.message))
    values = [line for line in lines if isinstance(line, n.Define | n.Ranking)]
    for text in (f"{found.span.text} {quoted}", found.span.source.line(found.span.line)):
        words = set(re.findall(r"\w+", text.casefold()))
        if causes := next(_outwards(words, changes, values), None):
            return causes
    if home is None:
        return []
    inside = [change for change in reversed(changes) if change.within == home.span]
    if inside or not isinstance(home, n.Example):
        return inside
    # An example plays many rules, so the nearest change is less surely the one.
    found_in = _outwards(_words(home), changes, lines)
    return list({id(change): change for some in found_in for change in some}.values())


def _outwards(
    words: set[str], changes: list[Change], lines: Sequence[n.Line]
) -> Iterator[list[Change]]:
    """The changes to these names, latest first, then those to what they are built on, and so on."""
    rules = [(_own_name(line), line.span) for line in lines if not isinstance(line, n.Kind)]
    named = [(change, _names(change)) for change in reversed(changes)]
    for names in _rings(words, lines):
        holders = {span for name, span in rules if name in names}
        direct = [change for change, own in named if own & names]
        if causes := direct or [change for change, _ in named if change.within in holders]:
            yield causes


def _rings(words: set[str], lines: Iterable[n.Line]) -> Iterator[set[str]]:
    """The words, then those in their declarations, and so on. An event leads to its triggers."""
    declared = defaultdict(list)
    for line in lines:
        trigger = line.modifier("on_event")
        for name in {_own_name(line), *(_words(trigger) if trigger else ())}:
            declared[name].append(line)
    met = set(words)
    while words:
        yield words
        reached = (line for word in words for line in declared[word])
        words = {word for line in reached for word in _words(line)} - met
        met |= words


def _words(node: n.Node) -> set[str]:
    return {one.text.casefold() for one in walk(node) if isinstance(one, n.Name)}


def _own_name(line: n.Line) -> str:
    return name_of_line(line).split(".")[-1].casefold()


def _names(change: Change) -> set[str]:
    """The names that a change gives another meaning, or takes away."""
    if change.verb.startswith("add "):
        return set(map(_own_name, change.new)) - {""}
    lost = _declared(change.old) - _declared(change.new)
    cells = {line.row.text for line in change.new if isinstance(line, n.CellChange)}
    cells = cells if len(cells) == 1 else set()  # A whole column goes by the name of its field.
    last = re.sub(r"\(.*", "", change.target).split(".")[-1]
    triggers = filter(None, (line.modifier("on_event") for line in change.old))
    events = (word for trigger in triggers for word in _words(trigger))
    return {name.casefold() for name in (*lost, *cells, *events, last)}


def _declared(lines: tuple[n.Line, ...]) -> set[str]:
    names: set[str | None] = set()
    for node in (node for line in lines for node in walk(line)):
        if isinstance(node, n.Kind):
            names.update(map(member_name, node.members))
        if isinstance(node, n.Line) and not isinstance(node, n.Invoke | n.Criterion | n.ForEach):
            names.add(_own_name(node))
    return {name for name in names if name}
