"""Sums, products and shares as words.

Arithmetic is read from left to right. Where that could mislead, a part is named ("the sum of") or,
as a last resort, put in parentheses.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from rulespec.english import (
    clauses,
    grammar,
    groups,
    marks,
    nouns,
    places,
    quantities,
    totals,
)
from rulespec.english.names import bare
from rulespec.english.parts import Phrase
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types

_Quantity = ex.Percent | ex.Arithmetic | ex.Negative | ex.Total | ex.AmountOf
_SHORT = 32
_RELATIVE = re.compile(r" (whose|where) |(?<! in)(?<! on)(?<! of) that ")


def phrase(v: Voice, expr: _Quantity, unit: str | None) -> Phrase:
    unit = quantities.unit_of(v, expr.type) or unit
    match expr:
        case ex.Percent(whole=None):
            return Phrase(f"{expr.percent}%")
        case ex.Percent(whole=whole) if whole:
            text = v.say("number.percent", percent=expr.percent, whole=operand(v, whole, unit))
            return Phrase(rounded(v, text, expr.rounding))
        case ex.Negative():
            value = quantities.fixed(v, expr)
            if isinstance(value, int):
                return nouns.constant(v, value, expr.type, unit)
            return Phrase(v.say("number.negative", value=operand(v, expr.operand, unit)))
        case ex.AmountOf():
            return _amount_of(v, expr)
        case ex.Total():
            return totals.total(v, expr, unit)
    assert isinstance(expr, ex.Arithmetic)
    if expr.operator in ("+", "-"):
        return _sum(v, expr, unit or quantities.unit_in(v, expr.left, expr.right))
    if expr.operator == "*":
        return Phrase(_product(v, expr, unit))
    left, right = operand(v, expr.left, unit, last=False), operand(v, expr.right, None)
    if expr.operator == "mod":
        return Phrase(v.say("number.remainder", left=left, right=right))
    key = "number.half" if quantities.fixed(v, expr.right) == 2 else "number.divided"
    return Phrase(rounded(v, v.say(key, left=left, right=right), expr.rounding))


def rounded(v: Voice, text: str, rounding: str | None) -> str:
    return v.say("number.rounded", value=text, way=rounding) if rounding else text


def ends_rounded(v: Voice, text: str) -> bool:
    return any(text.endswith(rounded(v, "", way)) for way in ("up", "down"))


def _amount_of(v: Voice, expr: ex.AmountOf) -> Phrase:
    pieces, sort = quantities.fixed(v, expr), nouns.resolved(v, expr.sort)
    if isinstance(pieces, Mapping):
        return quantities.fixed_amount(v, pieces)
    if money := quantities.unit_of(v, expr.type):
        return nouns.phrase(v, expr.count, money)
    noun = v.noun_for(sort.type)
    if not isinstance(sort, ex.Constant) and not quantities.in_figures(v, expr.count, noun):
        # What sort they are goes with the noun, and not at the end of a long count.
        return Phrase(quantities.counted(v, expr.count, _of_sort(v, noun, sort)))
    said = quantities.counted(v, expr.count, noun)
    figure = said.partition(" ")[0]
    if isinstance(sort, ex.Local):
        named = nouns.phrase(v, sort)
        if marks.plain(named.text).endswith(f" {noun}") and "(" not in said:
            return Phrase(v.say("part.count", count=figure, whole=named))
    return Phrase(said if isinstance(sort, ex.Constant) else _of_sort(v, said, sort))


def _of_sort(v: Voice, said: str, sort: ex.Expr) -> str:
    if isinstance(sort, ex.Read) and sort.subject and nouns.is_own_piece(v, sort):
        return nouns.in_colour(v, said, sort.subject)
    if of_that := groups.of_that_sort(v, sort):
        return f"{said} {of_that}"
    sort_read = sort.reads[0] if isinstance(sort, ex.OneOf) else sort
    is_colour = isinstance(sort_read, ex.Read) and grammar.head(v.label(sort_read.what)) in (
        "colour",
        "color",
    )
    key = "number.in_colour" if is_colour else "number.of_sort"
    return v.say(key, pieces=said, sort=nouns.phrase(v, sort))


def operand(v: Voice, expr: ex.Expr, unit: str | None, last: bool = True) -> str:
    """A part of a larger calculation, worded so that it is plain where it starts and ends."""
    inner = nouns.resolved(v, expr)
    if not isinstance(inner, ex.Arithmetic) or not isinstance(inner.type, types.Number):
        said = quantities.number(v, expr, unit).text
        is_list = isinstance(expr.type, types.Amount) and " and " in said
        is_open = isinstance(inner, ex.Arithmetic) or ", " in said or is_list
        return f"({said})" if is_open else said
    sides = [nouns.resolved(v, side) for side in (inner.left, inner.right)]
    if last and inner.operator == "+" and not any(isinstance(s, ex.Arithmetic) for s in sides):
        left, right = (
            quantities.number(v, inner.left, unit),
            quantities.number(v, inner.right, unit),
        )
        return v.say("number.sum", left=left, right=right)
    return f"({quantities.number(v, expr, unit)})"


def terms_of(v: Voice, expr: ex.Expr) -> tuple[ex.Expr, list[tuple[str, ex.Expr]]]:
    """The first term of a sum, and the others with their signs."""
    terms: list[tuple[str, ex.Expr]] = []
    while isinstance(inner := nouns.resolved(v, expr), ex.Arithmetic) and inner.operator in "+-":
        terms.insert(0, (inner.operator, inner.right))
        expr = inner.left
    return expr, terms


def term(v: Voice, expr: ex.Expr, unit: str | None) -> str:
    is_nested = terms_of(v, expr)[1]
    if is_nested:
        return operand(v, expr, unit)
    said = quantities.number(v, expr, unit).text
    # At the end of a sum, "rounded down" would seem to be said of all of it.
    return f"({said})" if ends_rounded(v, said) else said


def _sum(v: Voice, expr: ex.Arithmetic, unit: str | None) -> Phrase:
    is_shortfall = expr.operator == "-" and isinstance(expr.type, types.Amount)
    if is_shortfall and places.read_of(v, expr.right) and not places.is_heap(v, expr.right):
        amount, place = operand(v, expr.left, unit), places.spot(v, expr.right)
        return Phrase(v.say("amount.uncovered", amount=amount, place=place))
    if others := _the_others(v, expr) or _all_but_an_end(v, expr):
        return others
    first, terms = terms_of(v, expr)
    figures = [quantities.fixed(v, term) for term in (first, *(term for _, term in terms))]
    numbers = [figure for figure in figures if isinstance(figure, int)]
    if isinstance(expr.type, types.Number) and len(numbers) == len(figures):
        signs = [1, *(1 if operator == "+" else -1 for operator, _ in terms)]
        total = sum(sign * figure for sign, figure in zip(signs, numbers, strict=True))
        return nouns.constant(v, total, expr.type, unit)
    family = "number" if isinstance(expr.type, types.Number) else "amount"
    family = "collection" if isinstance(expr.type, types.Many) else family
    if family == "collection" and len(terms) > 1 and all(operator == "+" for operator, _ in terms):
        parts = (nouns.phrase(v, part, unit).text for part in (first, *(term for _, term in terms)))
        return Phrase(grammar.listed(parts), plural=True)
    said = [quantities.number(v, first, unit).text]
    for operator, one in terms:
        words = term(v, one, unit)
        said.append(v.say(f"{family}.{'plus' if operator == '+' else 'minus'}", value=words))
    is_long = (
        len(said) > (2 if family == "collection" else 3)
        or (family == "collection" and _RELATIVE.search(said[0]) is not None)
        or any(len(marks.plain(words)) > 2 * _SHORT for words in said)
        or any(
            isinstance(nouns.resolved(v, term), ex.Arithmetic)
            for term in (first, *(term for _, term in terms))
        )
    )
    return Phrase((", " if is_long else " ").join(said), family == "collection")


def _the_others(v: Voice, expr: ex.Arithmetic) -> Phrase | None:
    """ "the other starter room", for a named list without the only one that was chosen from it."""
    match expr.operator, nouns.resolved(v, expr.left), nouns.resolved(v, expr.right):
        case "-", ex.Read(ru.Define(value=listed) as define, None), ex.ListOf((one,)) if listed:
            items, taken = bare(listed), nouns.resolved(v, one)
            if not (isinstance(items, ex.ListOf) and isinstance(taken, ex.Local)):
                return None
            sources = ((name, bare(line.binding.source)) for name, line in v.survey.choices.items())
            chosen = [name for name, read in sources if getattr(read, "what", None) is define]
            if chosen == [taken.variable]:
                many, name = len(items.items) > 2, v.label(define)
                noun = v.link(define, name if many else grammar.singular(name))
                return Phrase(v.say("other.one", noun=noun), many)
    return None


def _all_but_an_end(v: Voice, expr: ex.Arithmetic) -> Phrase | None:
    """ "all but the top card of the discards" """
    taken = nouns.resolved(v, expr.right)
    if isinstance(taken, ex.ListOf) and len(taken.items) == 1:
        taken = nouns.resolved(v, taken.items[0])
    if expr.operator != "-" or not isinstance(taken, ex.EndOf):
        return None
    pile = places.read_of(v, expr.left) and places.spot(v, expr.left)
    if not (pile and places.read_of(v, taken.items) and pile == places.spot(v, taken.items)):
        return None
    return Phrase(v.say("collection.all_but", value=nouns.phrase(v, taken)), plural=True)


def _factors(v: Voice, expr: ex.Expr) -> list[ex.Expr]:
    inner = nouns.resolved(v, expr)
    if isinstance(inner, ex.Arithmetic) and inner.operator == "*":
        return [*_factors(v, inner.left), *_factors(v, inner.right)]
    return [expr]


def one_for_each(v: Voice, factor: ex.Expr) -> str | None:
    """A factor that counts something, as "each cat in the office"."""
    if isinstance(factor, ex.Convert) and factor.how == "number" and not places.currency(v, factor):
        return groups.some(v, factor.operand, "each").text
    match nouns.resolved(v, factor):
        case ex.Total(function="count", items=items):
            return totals.tallied(v, items, "each") or groups.some(v, items, "each").text
        case ex.Uses() as uses:
            return v.say("number.each_use", action=clauses.action_taken(v, uses))
        case ex.Local(variable) if not variable.kind and grammar.is_plural(variable.name):
            if isinstance(variable.type, types.Number) and not variable.type.kind:
                return v.say("quantifier.each", noun=grammar.singular(grammar.words(variable.name)))
        case ex.Word(word="players"):
            return v.say("quantifier.each", noun=v.noun_for(v.world.player_type))
        case ex.Arithmetic(operator="-", left=left, right=right) if quantities.fixed(v, right) == 1:
            counter = nouns.resolved(v, left)
            if isinstance(counter, ex.Read) and getattr(counter.what, "is_counter", False):
                return v.say("number.each_later", noun=v.label(counter.what))
            if nouns.is_word(v, left, "players"):
                return v.say("number.each_later", noun=v.noun_for(v.world.player_type))
    return None


def _product(v: Voice, expr: ex.Arithmetic, unit: str | None) -> str:
    factors = _factors(v, expr)
    figures = [value for factor in factors if isinstance(value := quantities.fixed(v, factor), int)]
    scale = 1
    for figure in figures:
        scale *= figure
    rest = [factor for factor in factors if not isinstance(quantities.fixed(v, factor), int)]
    counts = {factor: words for factor in rest if (words := one_for_each(v, factor))}
    others = [factor for factor in rest if factor not in counts]
    pieces = quantities.fixed(v, others[0]) if len(others) == 1 else None
    if len(rest) == 1 and isinstance(one := nouns.resolved(v, rest[0]), ex.AmountOf):
        sort, each = quantities.fixed(v, one.sort), one_for_each(v, one.count)
        if isinstance(sort, int) and each:
            pieces, counts = {sort: 1}, {one.count: each}
    if isinstance(pieces, Mapping) and scale > 0:
        base = quantities.fixed_amount(
            v, {sort: scale * count for sort, count in pieces.items()}
        ).text
    elif not others:
        base = marks.clean(v.names.number(scale, unit))
    elif len(others) == 1 and not figures and counts and _is_a_rate(v, others[0], counts):
        base = operand(v, others[0], unit, last=False)
    else:
        said = [operand(v, factor, None, last=factor is rest[-1]) for factor in rest]
        is_long = any(len(marks.plain(words)) > _SHORT for words in said[:-1])
        text = v.say("number.multiplied" if is_long else "number.times").join(said)
        if figures:
            key = "number.twice" if scale == 2 else "number.scaled"
            text = v.say(key, scale=grammar.digits(scale), value=text)
        return text
    for at, (factor, each) in enumerate(counts.items()):
        if at == 0:
            base = v.say("number.for_each", value=base, each=each)
        else:
            base = v.say("number.and_for_each", value=base, factor=_multiplier(v, factor))
    return base


def _is_a_rate(v: Voice, value: ex.Expr, counts: Iterable[ex.Expr]) -> bool:
    """Whether "for each" reads as multiplying. "Your laps for each space" sounds like a table."""
    found = (nouns.resolved(v, count) for count in counts)
    counted = (nouns.resolved(v, one.items) for one in found if isinstance(one, ex.Total))
    if any(isinstance(items, ex.Members) for items in counted):
        return False
    return not (isinstance(value.type, types.Number) and nouns.phrase(v, value).held)


def _multiplier(v: Voice, factor: ex.Expr) -> str:
    if figures := quantities.as_figures(v, factor):
        return figures
    match terms_of(v, factor):
        case whole, [("-", less)] if quantities.fixed(v, less) == 1:
            return v.say("number.one_less", value=operand(v, whole, None))
    return operand(v, factor, None)
