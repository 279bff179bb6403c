"""Says why a line does not parse, in a designer's words: its words in, one diagnostic out.

A slip that we can name is named. Any other gets what could have stood in its place.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence

import attrs

from rulespec_compiler.diagnostics import Diagnostic, Source, Span, nearest, shortened
from rulespec_compiler.syntax import grammar
from rulespec_compiler.syntax.grammar import END, Stuck
from rulespec_compiler.syntax.shapes import FAMILIES, HABITS, MODIFIERS, PHRASES, SIGNS, shape_of
from rulespec_compiler.syntax.words import CLOSERS, OPENERS, RESERVED, Word, stretch

_LONGEST_PHRASE = 60
_NOUNS = {
    "NAME": "a name",
    "WORD": "a column's name",
    "INT": "a number",
    "STRING": "a text in double quotes",
    ":": "a colon",
    ",": "a comma",
    END: "the end of the line",
}
_VALUE_STARTS = frozenset({"NAME", "INT", "PERCENT", "STRING", "(", "[", "-", "not", "each"})
# These can follow nearly any value, so naming them would bury what the line is waiting for.
_OPERATORS = frozenset(
    {
        *("+", "-", "*", "/", "mod", "of", ".", "(", "<", "<=", ">", ">=", "is", "can", "cannot"),
        *("and", "or", "clockwise", "counterclockwise", "NAME"),
    }
)


@attrs.frozen
class _Spot:
    """Where a line got stuck. At the line's end, `found` is empty."""

    words: Sequence[Word]
    index: int
    family: str
    expected: frozenset[str]
    source: Source

    @property
    def found(self) -> str:
        return self.text(0)

    @property
    def kind(self) -> str:
        return self.words[self.index].kind if self.found else END

    def text(self, offset: int) -> str:
        index = self.index + offset
        return self.words[index].text if 0 <= index < len(self.words) else ""

    @property
    def span(self) -> Span:
        if self.found:
            return stretch(self.source, self.words[self.index], self.words[self.index])
        last = self.words[-1]
        return Span(self.source, last.line, last.end_column, last.line, last.end_column + 1)

    def say(self, code: str, message: str, fix: str) -> Diagnostic:
        return Diagnostic(code, self.span, message, fix)

    def parses_with(self, text: str, *, instead: bool = False) -> bool:
        """Whether the line is right once this word is put in."""
        word = Word("NAME" if text.isalpha() else "SIGN", text, 0, 0, 0)
        mended = [*self.words[: self.index], word, *self.words[self.index + instead :]]
        return not isinstance(grammar.parse(mended, self.family), Stuck)


def explain(words: Sequence[Word], failures: Sequence[Stuck], source: Source) -> Diagnostic:
    """`failures` has one entry for each family of lines that could stand here."""
    # A field or a row can start with any name, which says little when a keyword was meant.
    led = [f for f in failures if f.start not in ("field", "row") or len(f.read) > 1]
    if led[:1] == failures[:1]:
        failures = led
    furthest = max(failures, key=lambda failure: len(failure.read))
    index = len(furthest.read)
    expected = frozenset().union(*(f.expected() for f in failures if len(f.read) == index))
    spot = _Spot(words, index, furthest.start, expected, source)
    return (
        _unclosed(words, source)
        or _first_word(spot)
        or _turn_of_phrase(spot)
        or _foreign(spot)
        or _reserved(spot)
        or _punctuation(spot)
        or _misspelt(spot)
        or _unexpected(spot)
    )


def misplaced(words: Sequence[Word], family: str, source: Source) -> Diagnostic:
    """For a line that would be right somewhere else."""
    return Diagnostic(
        "misplaced-line",
        stretch(source, words[0], words[0]),
        f"A line that starts with `{words[0].text}` cannot stand here.",
        FAMILIES[family].home,
    )


def bare_value(words: Sequence[Word], is_patch: bool, source: Source) -> Diagnostic:
    """For a value where lines should be: under `define`, or under a variant's `replace`."""
    fix = "Put it on the line above: `define NAME = ...`."
    if is_patch:
        fix = "To give something a new value, write `set NAME to ...` in place of these lines."
    at = stretch(source, words[0], words[-1])
    return Diagnostic("syntax", at, "A value cannot stand on a line by itself.", fix)


def run_on(words: Sequence[Word], source: Source) -> Diagnostic:
    """For a line that goes on to the next without brackets."""
    return Diagnostic(
        "unfinished-line",
        stretch(source, words[-1], words[-1]),
        "This line is not finished, and a line goes on to the next only inside brackets.",
        "Join the lines, or put round brackets around a value that runs over.",
    )


def _unclosed(words: Sequence[Word], source: Source) -> Diagnostic | None:
    def about(word: Word, code: str, message: str, fix: str) -> Diagnostic:
        return Diagnostic(code, stretch(source, word, word), message, fix)

    for word in words:
        if word.kind == "UNCLOSED":
            fix = 'Close it with `"` on the same line.'
            return about(word, "unclosed-quote", "This quotation mark is never closed.", fix)
    opened: list[Word] = []
    for word in words:
        if word.text in OPENERS:
            opened.append(word)
        elif word.text in CLOSERS:
            if not opened:
                message = f"This `{word.text}` closes a bracket that was never opened."
                return about(word, "unmatched-bracket", message, "Remove it, or add its partner.")
            if OPENERS[opened[-1].text] != word.text:
                break
            opened.pop()
    if not opened:
        return None
    bracket = opened[-1]
    return about(
        bracket,
        "unmatched-bracket",
        f"This `{bracket.text}` is never closed.",
        f"Add `{OPENERS[bracket.text]}` where it should end.",
    )


def _first_word(spot: _Spot) -> Diagnostic | None:
    if spot.index or spot.kind != "NAME" or "NAME" in spot.expected:
        return None
    word, family = spot.found, FAMILIES[spot.family]
    keywords = [keyword for keyword in spot.expected if keyword.islower()]
    if word.lower() in keywords:
        fix = f"Keywords are written in small letters: `{word.lower()}`."
    elif spot.family == "statement" and spot.text(1) == "=":
        fix = f"Write `set {word} to ...` to change a track, or `let {word} = ...` to name a value."
    elif word.lower() in HABITS and spot.family in HABITS[word.lower()]:
        fix = HABITS[word.lower()][spot.family]
    elif match := _meant(spot, keywords):
        fix = f"Did you mean `{match}`?"
    elif spot.family == "statement" and spot.text(1) in ("", "("):
        fix = f"To carry out a phase or a rule, write `do {word}`."
    else:
        fix = f"{family.advice} Text for the rulebook starts with `>`."
    return spot.say("unknown-keyword", f"A line here cannot start with `{shortened(word)}`.", fix)


def _meant(spot: _Spot, keywords: Iterable[str]) -> str | None:
    """The keyword that a word is a slip for. A vague likeness would only mislead."""
    match = nearest(spot.found, keywords)
    if match is None or match[0] == spot.found[0].lower():
        return match
    alike = abs(len(match) - len(spot.found)) <= 1
    return match if alike and spot.parses_with(match, instead=True) else None


def _turn_of_phrase(spot: _Spot) -> Diagnostic | None:
    """What reads well in English, but is spelt otherwise here."""
    texts = [word.text for word in spot.words[:_LONGEST_PHRASE]]
    said = " ".join([*texts[: spot.index], "@", *texts[spot.index :]])
    for pattern, message, fix in PHRASES:
        if found := re.search(pattern, said):
            return spot.say("syntax", found.expand(message), found.expand(fix))
    return None


def _foreign(spot: _Spot) -> Diagnostic | None:
    """Signs and numbers from other languages and from spreadsheets."""
    if spot.kind == "DECIMAL":
        return spot.say(
            "decimal-number",
            f"Numbers are whole, so `{shortened(spot.found)}` cannot be used.",
            "Count in a smaller unit, or divide and say how it rounds: `price / 2, rounded down`.",
        )
    if spot.kind == "GLUED":
        return spot.say(
            "syntax",
            f"`{shortened(spot.found)}` is neither a number nor a name.",
            "Start a name with a letter, as in `level_2`. Put a space in an amount: `2 food`.",
        )
    if spot.kind != "SIGN":
        return None
    sign = spot.found
    if sign in ("=", "==") and "to" in spot.expected and spot.words[0].text == "set":
        return spot.say("syntax", f"`set` takes `to`, not `{sign}`.", "Write `set ... to ...`.")
    if sign in ("=", "==", "!=", "<>", "\u2260") and "is" in spot.expected:
        better = "is" if sign in ("=", "==") else "is not"
        message = f"Values are compared with `{better}`, not with `{sign}`."
        return spot.say("comparison-sign", message, f"Write `{better}` in its place.")
    if sign in SIGNS:
        return spot.say("stray-sign", f"`{sign}` has no meaning in the rules.", SIGNS[sign])
    if len(sign) == 1 and sign not in "()[]<>+-*/.,:=":
        name = unicodedata.name(sign, f"U+{ord(sign):04X}").lower()
        shown = f"`{sign}` ({name})" if sign.isprintable() else f"The hidden character {name}"
        fix = "Remove it. A name is made of letters, digits and `_`."
        return spot.say("stray-sign", f"{shown} has no meaning in the rules.", fix)
    return None


def _reserved(spot: _Spot) -> Diagnostic | None:
    if spot.found not in RESERVED or "NAME" not in spot.expected:
        return None
    if not spot.parses_with("x", instead=True):
        return None
    return spot.say(
        "reserved-word",
        f"`{spot.found}` is a word of the language, so it cannot be a name.",
        f"Choose another name, such as `{spot.found}_value`.",
    )


def _punctuation(spot: _Spot) -> Diagnostic | None:
    if ":" in spot.expected and spot.parses_with(":"):
        where = f"before `{shortened(spot.found)}`" if spot.found else "at the end of this line"
        return spot.say("missing-colon", f"A colon is missing {where}.", "Add `:` here.")
    if "," in spot.expected and spot.found and spot.parses_with(","):
        message = f"A comma is missing before `{shortened(spot.found)}`."
        return spot.say("missing-comma", message, "Add `,` before it.")
    if spot.text(-1) == ":" and END in spot.expected and spot.family != "declaration":
        fix = "Move this to a line of its own, two spaces further in."
        return spot.say("syntax", "The lines of a block go below its colon.", fix)
    if spot.found in (":", ".") and END in spot.expected and not spot.text(1):
        return spot.say("syntax", f"This line does not end with `{spot.found}`.", "Remove it.")
    if spot.found in ("<", "<=", ">", ">=") and "and" in spot.expected:
        fix = "Join two comparisons with `and`: `1 < x and x < 5`."
        return spot.say("syntax", "A comparison has only two sides.", fix)
    return None


def _misspelt(spot: _Spot) -> Diagnostic | None:
    if spot.kind != "NAME":
        return None
    word = shortened(spot.found)
    match = _meant(spot, (keyword for keyword in spot.expected if keyword.islower()))
    if spot.text(-1) == "," and "until" in spot.expected:
        fix = f"Did you mean `{match}`?" if match else MODIFIERS
        return spot.say("unknown-keyword", f"`{word}` cannot follow a comma here.", fix)
    if match and spot.parses_with(match, instead=True):
        return spot.say(
            "unknown-keyword", f"`{word}` does not fit here.", f"Did you mean `{match}`?"
        )
    return None


def _unexpected(spot: _Spot) -> Diagnostic:
    wanted = _in_words(spot.expected)
    if spot.found:
        message = f"Expected {wanted} here, but found `{shortened(spot.found)}`."
    else:
        message = f"This line stops too soon: {wanted} should come next."
    fix = shape_of(spot.words[0].text, spot.family)
    previous = spot.words[spot.index - 1]
    if spot.text(1) == "times" and "," in spot.expected:
        fix = f"Write `, exactly {shortened(spot.found)} times`."
    elif (
        spot.family != "credit"
        and spot.kind == "NAME"
        and previous.kind == "NAME"
        and spot.found not in RESERVED
    ):
        joined = Word("NAME", "x", 0, 0, 0)
        mended = [*spot.words[: spot.index - 1], joined, *spot.words[spot.index + 1 :]]
        if spot.index and not isinstance(grammar.parse(mended, spot.family), Stuck):
            fix += f" A name has no spaces: `{shortened(previous.text)}_{shortened(spot.found)}`."
    return spot.say("syntax", message, fix)


def _in_words(expected: frozenset[str]) -> str:
    nouns = []
    if "until" in expected:
        return "a condition or a limit, such as `if ...`,"
    if {"NAME", "INT", "["} <= expected:
        nouns, expected = ["a value"], expected - _VALUE_STARTS
    elif "." in expected:
        expected = expected - _OPERATORS or expected
    ordered = sorted(expected, key=lambda text: (text == END, text in _NOUNS, text))
    nouns += [_NOUNS.get(text, f"`{text}`") for text in ordered]
    if len(nouns) > 6:
        return "a keyword"
    return " or ".join(filter(None, [", ".join(nouns[:-1]), nouns[-1]]))
