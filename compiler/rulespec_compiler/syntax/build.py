"""Turns the parse tree of one line into nodes, each with the span of its own words.

A line comes out without its body. What is too deep or too large for later stages is refused.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs

from rulespec_compiler.diagnostics import Source, Span, error
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.grammar import Leaf, ParseTree
from rulespec_compiler.syntax.limits import DEEPEST_EXPRESSION, LARGEST_NUMBER
from rulespec_compiler.syntax.words import Word, stretch

_VALUES = frozenset({"NAME", "WORD", "INT", "PERCENT", "STRING"})

# The rules whose parts, in order, are the fields of a node.
_PLAIN: dict[str, Callable[..., n.Node]] = {
    "add": n.Add,
    "answer": n.Answer,
    "each": n.Each,
    "eliminate": n.Eliminate,
    "end": n.End,
    "ending": n.Ending,
    "event": n.Event,
    "expect": n.Expect,
    "fill": n.Fill,
    "finally_block": n.Finally,
    "for_each": n.ForEach,
    "given": n.Given,
    "grid": n.Grid,
    "in_turn_order": n.InOrder,
    "language": n.Language,
    "let": n.Let,
    "mechanic": n.Mechanic,
    "member": n.Member,
    "needs": n.Needs,
    "parameter": n.Parameter,
    "place": n.Place,
    "power": n.Power,
    "range": n.Range,
    "ranking": n.Ranking,
    "remove": n.Remove,
    "repeat": n.Repeat,
    "replace": n.Replace,
    "require": n.Require,
    "reveal": n.Reveal,
    "set": n.Set,
    "setting": n.Setting,
    "shuffle": n.Shuffle,
    "step": n.Step,
    "subtract": n.Subtract,
    "swap": n.Swap,
    "take_turns": n.TakeTurns,
    "together": n.Together,
    "track": n.Track,
    "use": n.Use,
    "waive": n.Waive,
    "when_empty": n.WhenEmpty,
    "winner": n.Winner,
}

# The same, where the first part is a quoted text that the node holds as a string.
_TITLED: dict[str, Callable[..., n.Node]] = {
    "example": n.Example,
    "game": n.Game,
    "ruling": n.Ruling,
    "section": n.Section,
    "variant": n.Variant,
    "written": n.Written,
}

# The rules whose parts become one tuple.
_GATHERED: dict[str, Callable[..., n.Node]] = {
    "column_list": n.ListOf,
    "one_column": n.ListOf,
    "path": n.Path,
    "type": n.Type,
}


@attrs.frozen
class _Clause:
    """A stretch of a line that has no node of its own."""

    rule: str
    keywords: list[str]
    parts: list[Any]


def build(tree: ParseTree, source: Source) -> Any:
    return _build(tree, source, 0)[0]


def _build(tree: ParseTree, source: Source, depth: int) -> tuple[Any, Word, Word]:
    """The node, with its first and last words."""
    parts: list[Any] = []
    keywords: list[Any] = []
    modifiers: list[n.Modifier] = []
    ends: list[Word] = []
    for child in tree.children:
        if isinstance(child, Leaf):
            assert child.word is not None
            ends.append(child.word)
            if child.type in _VALUES:
                parts.append(_value(child.word, stretch(source, child.word, child.word)))
            else:
                keywords.append(child.word.text)
            continue
        if depth > DEEPEST_EXPRESSION:
            raise error(
                "too-large",
                _first_span(child, source),
                f"This expression is more than {DEEPEST_EXPRESSION} steps long or deep.",
                "Split it up, and give each part a name with `define`.",
            )
        part, first, last = _build(child, source, depth + 1)
        ends += (first, last)
        (modifiers if isinstance(part, n.Modifier) else parts).append(part)
    rest: dict[str, Any] = {"span": stretch(source, ends[0], ends[-1])}
    if modifiers:
        rest["modifiers"] = tuple(modifiers)
    return _node(str(tree.data), keywords, parts, rest), ends[0], ends[-1]


def _first_span(tree: Any, source: Source) -> Span:
    while not isinstance(tree, Leaf):
        tree = tree.children[0]
    assert tree.word is not None
    return stretch(source, tree.word, tree.word)


def _value(word: Word, span: Span) -> n.Expr:
    if word.kind == "NAME":
        return n.Name(word.text, span=span)
    if word.kind == "STRING":
        return n.Text(word.text[1:-1], span=span)
    digits = word.text.replace("_", "").rstrip("%")
    if len(digits) > 40 or int(digits) > LARGEST_NUMBER:
        raise error(
            "too-large",
            span,
            "This number is too large.",
            f"Use a number no larger than {LARGEST_NUMBER:_}.",
        )
    return (n.Percent if word.kind == "PERCENT" else n.Number)(int(digits), span=span)


def _take(parts: list[Any], rule: str) -> _Clause:
    """Removes an optional clause from the parts. One that is not there is empty."""
    for index, part in enumerate(parts):
        if isinstance(part, _Clause) and part.rule == rule:
            del parts[index]
            return part
    return _Clause(rule, [], [])


def _node(rule: str, keywords: list[Any], parts: list[Any], rest: dict[str, Any]) -> Any:
    if rule in _PLAIN:
        return _PLAIN[rule](*parts, **rest)
    if rule in _TITLED:
        return _TITLED[rule](parts[0].value, *parts[1:], **rest)
    if rule in _GATHERED:
        return _GATHERED[rule](tuple(parts), **rest)
    if rule in ("sheets", "members", "where", "how_many"):
        return _Clause(rule, keywords, parts)
    if rule == "parameters":
        return tuple(parts)
    return (
        _expression(rule, keywords, parts, rest)
        or _statement(rule, keywords, parts, rest)
        or _declaration(rule, keywords, parts, rest)
        or n.Modifier(rule, *parts, **rest)
    )


def _expression(rule: str, keywords: list[Any], parts: list[Any], rest: dict[str, Any]) -> Any:
    match rule:
        case "binary":
            return n.Binary(" ".join(keywords), *parts, **rest)
        case "unary":
            return n.Unary(keywords[0], *parts, **rest)
        case "call":
            return n.Call(parts[0], tuple(parts[1:]), **rest)
        case "group":
            return parts[0]
        case "cell":
            return parts[0] if len(parts) == 1 else n.ListOf(tuple(parts), **rest)
        case "list_of":
            if len(parts) == 1 and _is_bare_comprehension(parts[0]):
                return attrs.evolve(parts[0], **rest)
            return n.ListOf(tuple(parts), **rest)
        case "comprehension":
            return n.Comprehension(parts[0], tuple(parts[1:]), **rest)
        case "amount":
            return n.Amount(parts[0].value, parts[1], **rest)
        case "is_a":
            return n.IsA(parts[0], parts[1], "not" in keywords, **rest)
        case "can":
            return n.Can(parts[0], parts[1], "cannot" in keywords, **rest)
        case "order":
            return n.Order(keywords[0] == "clockwise", parts[0], **rest)
        case "open_key":
            return n.Range(parts[0], None, **rest)
        case "option":
            return n.TypeOption(parts[0], "some" in keywords, **rest)
        case "binding":
            where = next(iter(_take(parts, "where").parts), None)
            source = parts[1] if "in" in keywords else None
            order = parts[-1] if isinstance(parts[-1], n.Order) else None
            return n.Binding(parts[0], source, order, where, **rest)
    return None


def _is_bare_comprehension(node: n.Node) -> bool:
    """Tells `[x for each x]` from `[[x for each x]]`, whose item has brackets of its own."""
    if not isinstance(node, n.Comprehension):
        return False
    whole, last = node.span, node.bindings[-1].span
    return (whole.end_line, whole.end_column) == (last.end_line, last.end_column)


def _statement(rule: str, keywords: list[Any], parts: list[Any], rest: dict[str, Any]) -> Any:
    match rule:
        case "case":
            return n.Case(parts[0] if parts else None, **rest)
        case "invoke":
            return n.Invoke(keywords[0], parts[0], **rest)
        case "ask":
            return n.Invoke("ask", parts[1], parts[0], **rest)
        case "choose":
            amount = _take(parts, "how_many")
            how_many: Any = " ".join(amount.keywords) or ("exactly" if amount.parts else "one")
            count = next(iter(amount.parts), None)
            if isinstance(count, n.Name) and count.text in ("a", "an"):
                message = f"`{count.text}` would be read as how many to choose."
                fix = f"Leave it out: `choose {parts[-1].name.text}`."
                raise error("syntax", count.span, message, fix)
            player = parts[0] if keywords[0] == "ask" else None
            return n.Choose(parts[-1], how_many, count, player, **rest)
        case "transfer" | "deal_up_to":
            verb: Any = "deal up to" if rule == "deal_up_to" else keywords[0]
            source = parts[1] if len(parts) == 3 else None
            return n.Transfer(verb, parts[0], source, parts[-1], **rest)
        case "roll":
            return n.Roll(*reversed(parts), **rest)
        case "raise_by":
            return n.Raise(parts[0], parts[1], keywords[0] == "lower", **rest)
        case "insert":
            return n.Insert(keywords[1], parts[0], **rest)
    return None


def _declaration(rule: str, keywords: list[Any], parts: list[Any], rest: dict[str, Any]) -> Any:
    match rule:
        case "kind":
            sheets, members = _take(parts, "sheets").parts, _take(parts, "members").parts
            return n.Kind(keywords[0], parts[0], tuple(sheets), tuple(members), *parts[1:], **rest)
        case "credit":
            if keywords and parts[0].text != "ages":
                message = "Only `ages` can end in `+`."
                raise error(
                    "syntax", rest["span"], message, "Give both ends, as in `players 2 to 6`."
                )
            return n.Credit(*parts, **rest)
        case "field":
            key = parts.pop(1) if isinstance(parts[1], n.Parameter) else None
            return n.Field(parts[0], parts[1], key, *parts[2:], **rest)
        case "table" | "define":
            if len(parts) == 1 or not isinstance(parts[1], tuple):
                parts.insert(1, ())
            return (n.Table if rule == "table" else n.Define)(*parts, **rest)
        case "row":
            return n.Row((parts[0],), parts[1], **rest)
        case "value_case":
            return n.ValueCase(parts[0] if len(parts) == 2 else None, parts[-1], **rest)
        case "term":
            return n.Term(keywords[0], *parts, **rest)
        case "criterion":
            return n.Criterion(keywords[keywords[0] == "then"], parts[0], **rest)
        case "routine":
            return n.Routine(keywords[0], *parts, **rest)
        case "main_routine":
            line = rest["span"]
            word = attrs.evolve(line, end_column=line.column + len(keywords[0]))
            return n.Routine(keywords[0], n.Name(keywords[0], span=word), **rest)
        case "accept":
            code = "-".join(word.text for word in parts[:-2])
            return n.Accept(code, parts[-2].value, parts[-1].value, **rest)
        case "claim":
            return n.Claim(keywords[0], parts[0].value, parts[1], **rest)
    return None
