"""What a line is called: a line goes in, the names and words that can point at it come out."""

from __future__ import annotations

import enum
import re

import attrs

from rulespec_compiler.model.world import variable_name
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.variants.tree import Branch, rules_of


class Weight(enum.IntEnum):
    """How much a path loses by skipping a level. The path that loses least wins."""

    OPTIONAL = 0
    BORROWED = 1
    DECLARED = 2


@attrs.frozen
class Level:
    """One part of a path. The first of its names is the usual one."""

    names: tuple[str, ...]
    weight: Weight = Weight.DECLARED


def last_name(value: n.Expr) -> str | None:
    match value:
        case n.Name(text=text) | n.Member(name=n.Name(text=text)):
            return text
        case n.Call(callee=callee):
            return last_name(callee)
        case _:
            return None


def levels(line: n.Line) -> tuple[Level, ...]:
    """The parts that a line adds to a path: two for `define toy.attraction`, none for `shuffle`."""
    own = _own_levels(line)
    named = line.modifier("named")
    if named and isinstance(named.value, n.Name):
        return (Level((named.value.text, *(own[-1].names if own else ()))),)
    return own


def _own_levels(line: n.Line) -> tuple[Level, ...]:
    match line:
        case n.Table(path=path) | n.Place(path=path) | n.Track(path=path) | n.Define(path=path):
            return tuple(Level((part.text,)) for part in path.parts)
        case n.Kind(name=name):
            return (Level((name.text, variable_name(name.text))),)
        case n.Game():
            return (Level(("game",), Weight.OPTIONAL),)
        case n.Use(name=name):
            return (Level((name.text,), Weight.OPTIONAL),)
        case n.Power(card=card):
            return Level(("power",)), Level((card.text,))
        case n.Repeat(name=n.Name(text=text)):
            return (Level((text, f"{text}s", f"{text}es", f"{text[:-1]}ies")),)
        case n.TakeTurns():
            return (Level(("turns", "turn"), Weight.BORROWED),)
        case n.ForEach(binding=binding) | n.Choose(binding=binding):
            return (Level((binding.name.text,), Weight.BORROWED),)
        case n.Invoke(target=value) | n.Criterion(value=value):
            word = "score" if getattr(line, "how", "") == "score" else last_name(value)
            return (Level((word,), Weight.BORROWED),) if word else ()
        case n.Raise(target=path) | n.Waive(target=path):
            return (Level((path.parts[-1].text,), Weight.BORROWED),)
        case n.End() | n.Mechanic():
            return ()
    if isinstance(own := getattr(line, "name", None), n.Name):
        return (Level((own.text,)),)
    if keyword := _KEYWORDS.get(type(line)):
        return (Level((keyword,), Weight.DECLARED if keyword == "winner" else Weight.BORROWED),)
    return ()


_KEYWORDS: dict[type, str] = {
    n.Winner: "winner",
    n.Case: "otherwise",
    n.ValueCase: "otherwise",
    n.Finally: "finally",
    n.Repeat: "repeat",
    n.Together: "at_the_same_time",
    n.WhenEmpty: "when_empty",
}


def pass_name(line: n.Line) -> str | None:
    """What one pass of a loop is called."""
    if isinstance(line, n.Repeat):
        return line.name.text if line.name else None
    return "turn" if isinstance(line, n.TakeTurns) else None


def names_a_pass(change: n.Insert | n.Replace, loop: Branch) -> bool:
    """`round` is each round, and `rounds` is the whole loop."""
    word = change.target.parts[-1].text if isinstance(change.target, n.Path) else ""
    return not loop.group and word == pass_name(loop.line) and bool(rules_of(change.body))


def name_of_line(line: n.Line) -> str:
    """`toy.attraction`, an example's title, or nothing."""
    if isinstance(line, n.Needs):
        return line.path.text
    return title_of(line) or ".".join(level.names[0] for level in levels(line))


def title_of(line: n.Line) -> str | None:
    match line:
        case n.Section(title=text) | n.Claim(title=text) | n.Example(title=text):
            return text
        case n.Ruling(text=text) | n.Accept(reason=text):
            return text
        case _:
            return None


def words_of(branch: Branch) -> str:
    """The text that quotes a branch: its title, its paragraph, or the line as it is written."""
    if isinstance(branch.line, n.Prose):
        paragraph = (branch.line, *branch.more)
        return plain(" ".join(line.text for line in paragraph if isinstance(line, n.Prose)))
    return plain(title_of(branch.line) or branch.line.span.text)


def plain(text: str) -> str:
    """A quotation cannot hold quotation marks, and need not copy spacing or a closing colon."""
    return " ".join(re.sub('["\u201c\u201d]', "", text).split()).removesuffix(":")


def sort_of(line: n.Line) -> str:
    """What a designer calls this sort of line."""
    match line:
        case n.Routine() if line.modifier("on_event"):
            return "trigger"
        case n.Routine(role=word) | n.Kind(family=word) | n.Claim(strength=word):
            return "check" if word in ("always", "sometimes") else word
        case n.Invoke(verb="offer"):
            return "offer"
        case n.Transfer(verb="pay"):
            return "cost"
    return _SORTS.get(type(line), "line")


_SORTS: dict[type, str] = {
    n.Accept: "acceptance",
    n.Game: "header",
    n.Credit: "header line",
    n.Use: "mechanic",
    n.Row: "table entry",
    n.Define: "definition",
    n.ValueCase: "case",
    n.Choose: "choice",
    n.Require: "requirement",
    n.Let: "local name",
    n.Invoke: "call",
    **dict.fromkeys((n.Repeat, n.ForEach, n.TakeTurns), "loop"),
    **{
        kind: kind.__name__.lower()
        for kind in (
            *(n.Section, n.Setting, n.Field, n.Table, n.Place, n.Grid, n.Track, n.Term),
            *(n.Ranking, n.Winner, n.Criterion, n.Event, n.Ending, n.Power, n.Example),
            *(n.Step, n.Case, n.Prose, n.Ruling),
        )
    },
}
