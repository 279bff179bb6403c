"""Numbers and amounts as words: figures, units and counts of pieces."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from rulespec.english import (
    arithmetic,
    grammar,
    lexicon,
    marks,
    nouns,
    places,
)
from rulespec.english.names import bare
from rulespec.english.parts import Phrase
from rulespec.english.survey import inside, is_for_programs
from rulespec.english.voice import Voice
from rulespec_compiler.model import expressions as ex
from rulespec_compiler.model import rules as ru
from rulespec_compiler.model import types


def fixed(v: Voice, expr: ex.Expr) -> types.Value:
    """The value of a figure or a setting, or of an amount made of those. Otherwise None."""
    match nouns.resolved(v, expr):
        case ex.Constant(value=value):
            return value
        case ex.Read(what=ru.Setting() as setting) if setting not in v.survey.raised:
            return setting.value
        case ex.Negative(operand=operand) if isinstance(number := fixed(v, operand), int):
            return -number
        case ex.AmountOf(count=count, sort=sort):
            number, id_ = fixed(v, count), fixed(v, sort)
            return {id_: number} if isinstance(number, int) and isinstance(id_, int) else None
        case ex.ListOf(items=items, type=types.Amount()):
            total: dict[int, int] = {}
            for item in (fixed(v, item) for item in items):
                if not isinstance(item, Mapping):
                    return None
                total |= {sort: total.get(sort, 0) + count for sort, count in item.items()}
            return total
    return None


def is_none(v: Voice, expr: ex.Expr) -> bool:
    found = nouns.resolved(v, expr)
    source = found.what if isinstance(found, ex.Read) else found
    return isinstance(source, ru.Setting | ex.Constant) and source.value is None


def limit(v: Voice, most: ex.Expr | None) -> ex.Expr | None:
    """An `at most`, if it holds at the table."""
    return None if most is None or is_for_programs(most) or is_none(v, most) else most


def unit_of(v: Voice, type_: types.Type) -> str | None:
    if isinstance(type_, types.Many):
        return unit_of(v, type_.item)
    if isinstance(type_, types.Amount) and len(type_.sorts) == 1:
        return v.survey.currencies.get(min(type_.sorts))
    return type_.kind if isinstance(type_, types.Number) else None


def unit_in(v: Voice, *exprs: ex.Expr) -> str | None:
    units = (unit_of(v, expr.type) or places.currency(v, expr) for expr in exprs)
    return next(filter(None, units), None)


def fixed_amount(v: Voice, pieces: Mapping[int, int]) -> Phrase:
    if len(pieces) == 1 and (money := v.survey.currencies.get(min(pieces))):
        return Phrase(marks.clean(v.names.number(sum(pieces.values()), money)))
    return Phrase(marks.clean(v.names.amount(pieces)))


def by_player_count(v: Voice, expr: ex.Expr, worded: Callable[[str], str]) -> str | None:
    """A number that depends on nothing but the players: "6 houses (5 with 4 players)"."""
    read = nouns.resolved(v, expr)
    if not (isinstance(read, ex.Read) and isinstance(read.what, ru.Table) and not read.subject):
        return None
    if len(read.arguments) != 1 or not nouns.is_word(v, read.arguments[0], "players"):
        return None
    if not isinstance(read.type, types.Number) or read.what in v.survey.raised:
        return None
    counts: dict[str, list[int]] = {}
    for players in v.rules.player_counts:
        if row := read.what.find((players,)):
            counts.setdefault(v.names.value(row.value, read.what.type), []).append(players)
    if not 0 < len(counts) <= 3:
        return None
    usual, *others = counts
    exceptions = [
        v.say("number.with_players", value=value, players=grammar.listed(map(str, players), "or"))
        for value, players in counts.items()
        if value in others
    ]
    said = worded(usual)
    return v.say("number.except", usual=said, others=", ".join(exceptions)) if others else said


def _with_players(expr: ex.Expr, players: int) -> int | None:
    """A number for a player count, if it depends on nothing else."""
    match bare(expr):
        case ex.Constant(int(value)) | ex.Read(ru.Setting(value=int(value))):
            return value
        case ex.Word("players"):
            return players
        case ex.Read(ru.Define(value=body), None, ()) if body:
            return _with_players(body, players)
        case ex.Read(ru.Table() as table, None, arguments):
            keys = [key for one in arguments if (key := _with_players(one, players)) is not None]
            row = table.find(tuple(keys)) if len(keys) == len(arguments) else None
            return row.value if row and isinstance(row.value, int) else None
        case ex.Arithmetic("+" | "-" | "*" as sign, left, right):
            one, other = _with_players(left, players), _with_players(right, players)
            if one is not None and other is not None:
                return {"+": one + other, "-": one - other, "*": one * other}[sign]
    return None


def as_figures(v: Voice, expr: ex.Expr) -> str | None:
    """ "8, 12 or 16 (with 2, 3 or 4 players)", for a number that is known before play."""
    counts = v.rules.player_counts
    values = [value for players in counts if (value := _with_players(expr, players)) is not None]
    if not isinstance(expr.type, types.Number) or len(values) < len(counts):
        return None
    said = [marks.clean(v.names.number(value, expr.type.kind)) for value in values]
    if len(set(said)) == 1:
        return said[0]
    players = grammar.listed(map(str, counts), "or")
    return v.say("number.by_players", values=grammar.listed(said, "or"), players=players)


def worked_out(v: Voice, count: ex.Expr, noun: str, by_players: bool = False) -> str | None:
    """ "48 seeds", for a calculation with figures and settings, or else `by_players`."""
    found = nouns.resolved(v, count)
    reads = (node.what for node in inside(found) if isinstance(node, ex.Read))
    is_settled = all(isinstance(one, ru.Setting) and one not in v.survey.raised for one in reads)
    if not (isinstance(found, ex.Arithmetic) and is_settled):
        return None
    counts = v.rules.player_counts
    values = [value for players in counts if (value := _with_players(found, players)) is not None]
    if len(values) < len(counts):
        return None
    if len(set(values)) == 1:
        return v.names.counted(values[0], noun)
    if not by_players:
        return None
    things = f"{grammar.listed(map(grammar.digits, values), 'or')} {v.names.plural(noun)}"
    return v.say("number.by_players", values=things, players=grammar.listed(map(str, counts), "or"))


def letter_for(v: Voice, count: ex.Expr) -> str | None:
    found = nouns.resolved(v, count)
    return v.letter(found.variable) if isinstance(found, ex.Local) else None


def in_figures(v: Voice, count: ex.Expr, noun: str) -> str | None:
    """ "3 lures", if the number is one that can stand before its noun."""
    number = fixed(v, count)
    if isinstance(number, int):
        return v.names.counted(number, noun)
    if letter := letter_for(v, count):
        return f"{letter} {v.names.plural(noun)}"
    return by_player_count(v, count, lambda n: f"{n} {noun if n == '1' else v.names.plural(noun)}")


def counted(v: Voice, count: ex.Expr, noun: str) -> str:
    if figures := in_figures(v, count, noun) or worked_out(v, count, noun):
        return figures
    found, many = nouns.resolved(v, count), v.names.plural(noun)
    if isinstance(found, ex.Local) and grammar.words(found.variable.name) == many:
        return v.say("number.that_many", nouns=many)
    if isinstance(found, ex.Arithmetic) and found.operator == "+":
        base, each = in_figures(v, found.left, noun), arithmetic.one_for_each(v, found.right)
        if base and each:
            return v.say("number.and_more", pieces=base, each=each)
    if each := arithmetic.one_for_each(v, count):
        return v.say("number.for_each", value=v.names.counted(1, noun), each=each)
    if isinstance(found, ex.Arithmetic) and found.operator == "*":
        for scale, factor in ((found.left, found.right), (found.right, found.left)):
            figure, each = fixed(v, scale), arithmetic.one_for_each(v, factor)
            if isinstance(figure, int) and each:
                return v.say("number.for_each", value=v.names.counted(figure, noun), each=each)
    if isinstance(found, ex.Arithmetic) and found.operator == "/" and fixed(v, found.right) == 2:
        key = "number.half_as_much" if grammar.is_mass(noun) else "number.half_as_many"
        half = v.say(key, nouns=many, count=compared(v, found.left, many))
        if not isinstance(nouns.resolved(v, found.left), ex.Arithmetic):
            return arithmetic.rounded(v, half, found.rounding)
    key = "number.as_much" if grammar.is_mass(noun) else "number.as_many"
    return v.say(key, nouns=many, count=compared(v, count, many))


def compared(v: Voice, count: ex.Expr, many: str) -> str:
    """What follows "as many cubes as", without saying "cubes" again: "you have"."""
    found, said = nouns.resolved(v, count), number(v, count).text
    if isinstance(found, ex.Read) and found.subject and not found.arguments:
        is_printed = isinstance(found.what, ru.Table) and v.label(found.what) == marks.plain(many)
        if is_printed:
            return nouns.phrase(v, found.subject).does(v.say("is.showing", value="")).rstrip()
    amount = marks.after(said, v.the(v.say("number.amount_of", things=marks.plain(many))) + " ")
    is_whole = amount and not isinstance(found, ex.Arithmetic)
    if amount and is_whole and marks.plain(amount).split(" ")[0] in ("in", "on", "among"):
        return v.say("number.there_is", where=amount)
    is_count = isinstance(found, ex.Total) or places.is_place(found.type)
    start = v.the(v.say("number.of", things=marks.plain(many))) + " "
    rest = marks.after(said, start) if is_count and not grammar.is_mass(many) else None
    if rest and marks.plain(rest).split(" ")[0] in ("in", "on", "among"):
        return v.say("number.there_are", where=rest)
    return rest if rest and rest.endswith((" has", " have")) and " that " not in rest else said


def is_a_die(v: Voice, expr: ex.Expr) -> bool:
    found = nouns.resolved(v, expr)
    return isinstance(found, ex.Read) and grammar.head(v.label(found.what)) == "die"


def number(v: Voice, expr: ex.Expr, unit: str | None = None) -> Phrase:
    said = nouns.phrase(v, expr, unit)
    if is_a_die(v, expr):
        return Phrase(v.say("number.on_die", die=said))
    return said if unit_in(v, expr) else as_number(v, said, expr.type)


def as_number(v: Voice, said: Phrase, type_: types.Type) -> Phrase:
    """A number as a singular: "the number of strikes" and not "the strikes"."""
    if not (said.held and isinstance(type_, types.Number)) or type_.kind:
        return said
    holder, name = said.held
    if grammar.head(marks.plain(name)) in ("points", *lexicon.ONLY_PLURAL):
        return said
    name = v.say("number.of", things=name)
    return nouns.belonging(v, holder, name) if holder else Phrase(v.the(name))


def _as_a_price(v: Voice, count: ex.Expr, noun: str) -> Phrase | None:
    """ "that card's cost in coins", for a number whose name says that it is a sum to pay."""
    found = nouns.resolved(v, count)
    if isinstance(found, ex.Local):
        name = v.own_name(found.variable) or v.noun_of(found.variable)
    elif isinstance(found, ex.Read) and fixed(v, found) is None and not found.arguments:
        name = "" if places.is_place(found.type) else v.label(found.what)
    else:
        return None
    if not name or grammar.head(name) not in lexicon.SUMS:
        return None
    said = nouns.phrase(v, count)
    is_plain = [v.names.sort(s) for s in v.world.sorts if not v.world.things[s].owner] == [noun]
    return (
        said if is_plain else Phrase(v.say("number.paid_in", sum=said, nouns=v.names.plural(noun)))
    )


def as_amount(v: Voice, expr: ex.Convert) -> Phrase:
    if money := unit_of(v, expr.type):
        return nouns.phrase(v, expr.operand, money)
    if isinstance(expr.operand.type, types.Number):
        if price := _as_a_price(v, expr.operand, v.noun_for(expr.type)):
            return price
        return Phrase(counted(v, expr.operand, v.noun_for(expr.type)))
    return nouns.phrase(v, expr.operand)


def unit_for(v: Voice, variable: ex.Variable) -> str | None:
    """The kind of number that a variable holds, going by its range if its type does not say."""
    origin = v.survey.origins.get(variable)
    ends = (origin.low, origin.high) if isinstance(origin, ex.Range) else ()
    return unit_of(v, variable.type) or unit_in(v, *ends)
