"""Right lines give the right nodes, with the spans of their own words."""

from pathlib import Path

import attrs
import pytest

from rulespec_compiler.diagnostics import NOWHERE, RulesError, Source, Span
from rulespec_compiler.syntax import (
    RESERVED,
    grammar,
    parse_expression,
    parse_file,
    parse_power,
    parse_text,
    shapes,
)
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.walk import children, rewrite, walk
from rulespec_compiler.syntax.words import split

SAMPLE = Path(__file__).with_name("every_construct.rules")
CELL = Span(Source("cards.csv", "id,price\nx,y"), 2, 3, 2, 4)


def short(value):
    """A node as compact text, without the fields that have their default."""
    match value:
        case n.Name(text=text) | n.Path(text=text):
            return text
        case n.Number(value=number):
            return str(number)
        case n.Binary():
            return f"({short(value.left)} {value.operator} {short(value.right)})"
        case n.Node():
            fields = [field for field in attrs.fields(type(value)) if field.name != "span"]
            fields.sort(key=lambda field: field.kw_only)
            shown = [getattr(value, f.name) for f in fields if getattr(value, f.name) != f.default]
            return f"{type(value).__name__}({', '.join(map(short, shown))})"
        case tuple():
            return f"[{', '.join(map(short, value))}]"
    return str(value)


def first_line(text):
    file = parse_text(text, "game.rules")
    assert file.problems == ()
    return file.lines[0]


def test_the_sample_has_every_node_that_a_file_can_hold():
    file = parse_file(SAMPLE)
    assert file.problems == ()
    kinds = {k for k in vars(n).values() if isinstance(k, type) and issubclass(k, n.Node)}
    unwritten = {n.Node, n.Expr, n.Line, n.Declaration, n.Broken, n.CellChange, n.RowRemoval}
    unwritten.add(n.Language)
    assert kinds - {type(node) for node in [*walk(file), *file.comments]} == unwritten


def test_other_spellings():
    assert first_line('game "G":\n  ages 10+') == first_line('game "G":\n  ages 10')
    assert first_line("play:\n  do x, up to 2 times") == first_line(
        "play:\n  do x, at most 2 times"
    )


def test_a_span_covers_its_own_words():
    for node in walk(parse_file(SAMPLE)):
        if isinstance(node, n.Name):
            assert node.span.text == node.text
        elif isinstance(node, n.Binary | n.Member | n.Unary) and "#" not in node.span.text:
            assert parse_expression(node.span.text, CELL) == node


def test_a_line_spans_neither_its_body_nor_its_comment():
    line = first_line("phase a:  # why\n  set x to (1 + 2) * 3\n")
    assert line.span.text == "phase a:"
    product = line.body[0].value
    assert (product.span.text, product.left.span.text) == ("(1 + 2) * 3", "1 + 2")


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("1 + 2 * 3 - 4", "((1 + (2 * 3)) - 4)"),
        ("a or b and not c is 1", "(a or (b and Unary(not, (c is 1))))"),
        ("x is not in top of deck", "(x is not in (top of deck))"),
        ("x is not a shop", "IsA(x, shop, True)"),
        ("x is a", "(x is a)"),
        ("x is a and y is an", "((x is a) and (y is an))"),
        ("you cannot bid(2)", "Can(you, Call(bid, [2]), True)"),
        ("2 pink, 1 blue", "ListOf([Amount(2, pink), Amount(1, blue)])"),
        ("1 to 6", "Range(1, 6)"),
        ("[x for each x in y]", "Comprehension(x, [Binding(x, y)])"),
        ("[[x for each x]]", "ListOf([Comprehension(x, [Binding(x)])])"),
        ("each x clockwise from y where z", "Each(Binding(x, Order(True, y), z))"),
        ("[clockwise, counterclockwise,]", "ListOf([clockwise, counterclockwise])"),
        ("10% of x", "(Percent(10) of x)"),
    ],
)
def test_expressions(text, tree):
    assert short(parse_expression(text, CELL)) == tree


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("choose x", "Choose(Binding(x))"),
        ("choose n x in y", "Choose(Binding(x, y), exactly, n)"),
        ("choose up to (n + 1) x", "Choose(Binding(x), up to, (n + 1))"),
        ("choose up in ways", "Choose(Binding(up, ways))"),
        ("ask p to choose some x", "Choose(Binding(x), some, p)"),
        ("ask p to bid", "Invoke(ask, bid, p)"),
        ("deal up to 2 from a to b", "Transfer(deal up to, 2, a, b)"),
        ("deal up from a to b", "Transfer(deal, up, a, b)"),
        ("move x to y", "Transfer(move, x, None, y)"),
        ("subtract 1 from x", "Subtract(1, x)"),
        ("do x, if possible", "Invoke(do, x, [Modifier(if_possible)])"),
        ("do x, if possible > 1", "Invoke(do, x, [Modifier(guard, (possible > 1))])"),
        ("do x, as far", "Invoke(do, x, [Modifier(named, far)])"),
        ("do x, ordered by lowest y", "Invoke(do, x, [Modifier(by_lowest, y)])"),
        ("do drawbridge", "Invoke(do, drawbridge)"),
    ],
)
def test_statements(text, tree):
    assert short(first_line(f"play:\n  {text}").body[0]) == tree


def test_sheets_and_columns():
    kind = first_line(
        'card Cat from "a.csv" and "b.csv":\n'
        "  paw: Paw, from column to\n"
        '  rent(level): Money, from columns [a, "b c"]\n'
    )
    assert short(kind.sheets) == "[Text(a.csv), Text(b.csv)]"
    assert [short(field.modifier("columns").value) for field in kind.body] == [
        "ListOf([to])",
        "ListOf([a, Text(b c)])",
    ]
    assert short(kind.body[1].key) == "Parameter(level)"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("suit: Suit", n.Field),
        ("cost: 0 to 5", n.Field),
        ("dice: 2 of Die", n.Field),
        ("red: 3", n.Row),
        ("red: blue", n.Row),
        ("8 or more: 1", n.Row),
        ("otherwise: 0", n.ValueCase),
        ("raise limit by 1", n.Raise),
        ("score x", n.Criterion),
        ("when empty:\n      do x", n.WhenEmpty),
        ("place x: Card", n.Place),
    ],
)
def test_a_patch_holds_any_line(text, kind):
    variant = first_line(f'variant "V" of "g":\n  add to x:\n    {text}\n')
    assert type(variant.body[0].body[0]) is kind


def test_the_reserved_words_are_frozen():
    assert " ".join(sorted(RESERVED)) == (
        "and by can cannot choose each for from in is mod not of or ruling some times to where "
        "with written"
    )


def test_every_other_keyword_works_as_a_name():
    template = (
        "kind K: X, other\n"
        "card C:\n  X: K\n"
        "table t(X):\n  X: X\n"
        "rule X(X), if X is X:\n"
        "  choose X in X.X where X is X\n"
        "  deal X from X to X, exactly X times, as X\n"
        "  set X to X of X + 2 X\n"
        "  ask X to X\n"
    )
    keywords = {word for word in grammar._terminals() if word.isalpha()} - RESERVED
    assert keywords >= {"card", "set", "move", "power", "raise", "score", "event", "kind"}
    for word in sorted(keywords | {"deck", "top", "turn", "round", "value", "target", "type"}):
        file = parse_text(template.replace("X", word), "game.rules")
        names = [node for node in walk(file) if isinstance(node, n.Name) and node.text == word]
        assert (word, file.problems, len(names)) == (word, (), template.count("X"))


def test_the_lines_that_errors_recommend_parse():
    for family, examples in shapes.EXAMPLES.items():
        for example in examples:
            assert not isinstance(grammar.parse(split(example, 1), family), grammar.Stuck), example


def test_a_cell_gives_its_span_to_every_node():
    lines = parse_power("raise a.b by 1; lower c by [1 food,\n2 wood]\nwaive d.e;", CELL)
    assert [short(line) for line in lines] == [
        "Raise(a.b, 1)",
        "Raise(c, ListOf([Amount(1, food), Amount(2, wood)]), True)",
        "Waive(d.e)",
    ]
    assert {node.span for line in lines for node in walk(line)} == {CELL}
    assert parse_power(" ", CELL) == ()


@pytest.mark.parametrize("text", ["", "1 +", "2.5", "a # b", "(" * 500 + "1" + ")" * 500, ")"])
def test_a_bad_cell_is_reported_at_the_cell(text):
    with pytest.raises(RulesError) as caught:
        parse_expression(text, CELL)
    assert [found.span for found in caught.value.diagnostics] == [CELL]


def test_rewriting_goes_bottom_up_and_keeps_what_did_not_change():
    line = first_line("play:\n  set x to x + 1\n  shuffle deck\n")
    seen = []

    def rename(node):
        seen.append(node)
        return n.Name("y", span=NOWHERE) if short(node) == "x" else node

    changed = rewrite(line, rename)
    assert short(changed.body[0]) == "Set(y, (y + 1))"
    assert changed.body[1] is line.body[1]
    assert seen[-1] is changed
    assert list(children(line)) == [line.name, *line.body]
