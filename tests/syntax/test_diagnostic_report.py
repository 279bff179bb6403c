"""How a diagnostic looks in the terminal and in JSON."""

import re

import attrs

from rulespec_compiler.diagnostics import NOWHERE, Diagnostic, Related, Severity, Source, Span
from rulespec_compiler.report import as_json, render


def spot(line, word, number=1):
    column = line.index(word) + 1
    source = Source("hearts.rules", "\n" * (number - 1) + line)
    return Span(source, number, column, number, column + len(word))


def excerpt(line, word):
    return render(Diagnostic("code", spot(line, word), "Message.")).split("\n")[2:]


WARNING = Diagnostic(
    "unreachable-phase",
    spot("phase scoring:", "scoring", 42),
    "Players can never get to the `scoring` phase.",
    "Remove it.",
    "no path leads here",
    Severity.WARNING,
)


def test_the_shape():
    related = (Related(spot("play:", "play", 7), "play starts here"),)
    assert render(attrs.evolve(WARNING, related=related)).split("\n") == [
        "warning[unreachable-phase]: Players can never get to the `scoring` phase.",
        "  hearts.rules:42:7",
        "  42 | phase scoring:",
        "     |       ^^^^^^^ no path leads here",
        "  hearts.rules:7:1",
        "   7 | play:",
        "     | ^^^^ play starts here",
        "  Fix: Remove it.",
    ]


def test_colour_adds_nothing_but_colour():
    coloured = render(WARNING, colour=True)
    assert coloured != render(WARNING) == re.sub(r"\x1b\[[\d;]+m", "", coloured)


def test_a_span_without_a_line_shows_what_there_is():
    whole = Span(Source("cards.csv", ""), 0, 0, 0, 0)
    assert render(Diagnostic("code", whole, "Message.")) == "error[code]: Message.\n  cards.csv"
    assert render(Diagnostic("code", NOWHERE, "Message.")) == "error[code]: Message."


def test_the_caret_allows_for_tabs_wide_letters_and_combining_marks():
    assert excerpt("\t猫 q\u0301 子猫", "子猫") == [
        "  1 |     猫 q\u0301 子猫",
        "    |          ^^^^",
    ]


def test_a_long_line_is_cut_around_the_caret():
    shown, carets = excerpt("a" * 5000 + "HERE" + "b" * 5000, "HERE")
    assert len(shown) < 200
    assert shown.index("HERE") == carets.index("^^^^")


def test_control_characters_are_spelt_out():
    nasty = "\x1b[2J\r\x9b\u202e"
    span = attrs.evolve(spot(f"{nasty} x", "x"), source=Source(nasty, f"{nasty} x"))
    lines = render(Diagnostic("code", span, nasty, nasty, nasty)).split("\n")
    assert all(line.isprintable() and r"\x1b[2J" in line for line in lines)
    assert lines[2].rindex("x") == lines[3].index("^")


def test_json():
    assert as_json(WARNING) == {
        "code": "unreachable-phase",
        "severity": "warning",
        "message": "Players can never get to the `scoring` phase.",
        "file": "hearts.rules",
        "line": 42,
        "column": 7,
        "fix": "Remove it.",
    }
