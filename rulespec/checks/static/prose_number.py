"""Finds a number in prose or a ruling that disagrees with the rule beside it.

"Deal five cards" above `deal 6 from deck to player.hand` is a rule that was changed without its
text. Only a number that counts the same thing as one in that rule is compared. Write `{hand_size}`
in prose, and the text follows the rule by itself.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping

from rulespec.checks.reasoning.data import Data
from rulespec.checks.reasoning.study import Study, contents_of, ids_in, is_own
from rulespec.checks.registry import Problem, check
from rulespec.english import grammar
from rulespec_compiler.diagnostics import Severity
from rulespec_compiler.model import expressions as e
from rulespec_compiler.model import heads, notes, rules, types, walk
from rulespec_compiler.model import statements as s
from rulespec_compiler.model.world import Kind, PlaceFamily

_WORDS = """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen twenty"""
_NUMBERS = {word: number for number, word in enumerate(_WORDS.split(), 2)}
_IN_WORDS = f"(?a:{'|'.join(_NUMBERS)})"
_COUNTED = re.compile(
    rf"(?<![\w.,/-])(?P<sign>[$€£])?(?P<number>\d{{1,3}}(?:,\d{{3}})+|\d+|{_IN_WORDS})"
    r"(?:(?P<percent>%)|(?![\w/-]|\.\d)(?=(?P<nouns>(?: [^\W\d_]+){1,2}))?)",
    re.IGNORECASE,
)
_MONEY = "$"
_FILLERS = frozenset(
    {"a", "an", "and", "at", "by", "for", "from", "in", "is", "limit", "of", "on", "or", "per",
     "the", "to"}
)  # fmt: skip

Quantity = tuple[int, set[str]]
"""A number in a rule, and the nouns that it may count."""


@check("prose-number", Severity.WARNING, every_count=True)
def prose_number(study: Study) -> Iterator[Problem]:
    data = Data(study.world)
    for written, rule in _beside(study):
        texts = [(note.span, _text(note)) for note in written if is_own(note.span)]
        said = [(span, *found) for span, text in texts for found in _counted(text)]
        quantities = list(_quantities(rule, study, data)) if said else []
        for span, words, number, nouns in said:
            alike = sorted({count for count, counted in quantities if counted & nouns})
            if alike and all(number != count for count, _ in quantities):
                yield Problem(
                    span,
                    f'This says "{words}", but the rule beside it has '
                    f"{grammar.listed((f'{count:,}' for count in alike), 'or')}.",
                    "Mend the one that is wrong. In prose, `{name}` prints a setting's value.",
                )


def _text(note: notes.Note) -> str:
    if isinstance(note, notes.Ruling):
        return note.text
    return "".join(part if isinstance(part, str) else "{}" for part in note.parts)


def _counted(text: str) -> Iterator[tuple[str, int, set[str]]]:
    for found in _COUNTED.finditer(text):
        written = found["number"].lower().replace(",", "")
        following = itertools.takewhile(
            lambda x: x not in _FILLERS, (found["nouns"] or "").lower().split()
        )
        words = [] if found["sign"] else list(following)
        nouns = {_MONEY} if found["sign"] else {"%"} if found["percent"] else _nouns(*words)
        # "One" and "1" are as often an article or a rate as a count.
        if len(written) < 19 and (number := _NUMBERS.get(written) or int(written)) > 1:
            yield " ".join([found[0], *words]), number, nouns


def _nouns(*names: str | None) -> set[str]:
    words = (word for name in names for word in re.findall(r"[A-Z]?[^\W\d_A-Z]+", name or ""))
    return {grammar.singular(word.lower()) for word in words} - _FILLERS


def _beside(study: Study) -> Iterator[tuple[Iterable[notes.Note], tuple[object, ...]]]:
    """Each group of notes, with the rule that it speaks of."""
    for named in study.rules.declarations:
        if isinstance(named, rules.Example | rules.Section):
            continue
        inner = list(walk.walk(contents_of(named)))
        yield named.notes, (named, *inner)
        for holder in (named, *inner):
            body = getattr(holder, "body", ())
            remarks = [note for x in body if isinstance(x, s.Remark) for note in x.notes]
            if remarks:
                yield remarks, tuple(walk.walk(holder if holder is not named else body))
        for line in inner:
            if isinstance(line, s.Line) and line.notes and not isinstance(line, s.Remark):
                yield line.notes, tuple(walk.walk(line))


def _quantities(rule: tuple[object, ...], study: Study, data: Data) -> Iterator[Quantity]:
    def kinds(ids: Iterable[int]) -> set[str]:
        found = study.world.kinds_of(ids)
        words = _nouns(*(x.name for x in found), *(x.family for x in found))
        return words | ({_MONEY} if words & {"dollar", "coin", "money"} else set())

    def counts(node: e.Expr | None, nouns: set[str]) -> Iterator[Quantity]:
        found = data.get(node, {}) if node else None
        if isinstance(found, int) and node and isinstance(node.type, types.Number):
            yield found, nouns | _named(node)

    for part in rule:
        match part:
            case rules.Setting(value=int() as value, type=types.Number() as type_):
                yield value, _nouns(part.name) | ({_MONEY} if type_.kind == "Money" else set())
            case Kind(family="piece"):
                yield from counts(part.count, kinds(part.ids))
                for sort in part.ids if not part.per else ():
                    yield (
                        study.world.things[sort].count,
                        kinds(part.ids) | _nouns(study.world.things[sort].name),
                    )
                yield sum(study.world.things[sort].count for sort in part.ids), set()
            case PlaceFamily():
                yield from counts(part.holds, kinds(part.cards | part.sorts))
            case s.Deal():
                yield from counts(part.count, kinds(study.world.cards_in(ids_in(part.source.type))))
            case s.Choose():
                yield from counts(part.count, kinds(ids_in(part.variable.type)))
                if isinstance(source := part.binding.source, e.Range):
                    for end in (source.low, source.high):
                        yield from counts(end, _nouns(part.variable.name))
            case s.Change():
                yield from counts(part.value, _nouns(part.target.what.name))
            case s.Line(repetition=s.Repetition() as how):
                passes = heads.block_names(part)
                yield from counts(how.exactly or how.at_most, _nouns("time", *passes))
            case e.Percent():
                yield part.percent, {"%"}
            case e.Compare():
                for one, other in itertools.permutations((part.left, part.right)):
                    places = frozenset[int]().union(
                        *(ids_in(x.type) for x in walk.find(other, e.Read))
                    )
                    places &= study.world.family_of.keys()
                    held = study.world.cards_in(places) | study.world.sorts_in(places)
                    yield from counts(one, _named(other) | kinds(held))
            case e.Node(type=types.Amount()) if isinstance(amount := data.get(part, {}), Mapping):  # type: ignore[arg-type]
                for sort, count in amount.items():
                    yield count, kinds([sort]) | _nouns(study.world.things[sort].name)
            case e.Constant() | e.Read(what=rules.Setting() | rules.Table()):
                yield from counts(part, set())


def _named(node: e.Expr) -> set[str]:
    while isinstance(node, e.Convert | e.Raised):
        node = node.operand if isinstance(node, e.Convert) else node.base
    is_money = isinstance(node.type, types.Number) and node.type.kind == "Money"
    return _nouns(node.what.name if isinstance(node, e.Read) else None) | (
        {_MONEY} if is_money else set()
    )
