"""Reads an outline into lines of the syntax tree, each by the rules of the line above it.

Every line is parsed apart. One that does not parse gets one diagnostic and stays as `Broken`.
"""

from __future__ import annotations

import attrs

from rulespec_compiler.diagnostics import (
    MOST_PROBLEMS,
    Diagnostic,
    RulesError,
    Source,
    Span,
    nearest,
)
from rulespec_compiler.syntax import grammar, version
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.build import build
from rulespec_compiler.syntax.mistakes import bare_value, explain, misplaced, run_on
from rulespec_compiler.syntax.outline import Entry
from rulespec_compiler.syntax.words import Word, stretch

_LONGEST_RUN_ON = 20

Families = tuple[str, ...]
"""Start symbols of the grammar, in the order in which they are tried. Notes go anywhere."""

TOP: Families = ("declaration",)
_KEYWORD_LED: Families = ("statement", "declaration", "part", "criterion", "ability", "when_empty")
_PATCH: Families = (*_KEYWORD_LED, "field", "row")
_ANY: Families = (*_PATCH, "change")
_UNDER: dict[type[n.Line], Families] = {
    n.Game: ("credit",),
    n.Kind: ("field",),
    n.Table: ("row",),
    n.Define: ("part",),
    n.Ranking: ("criterion",),
    n.Winner: ("criterion",),
    n.Power: ("ability",),
    n.Variant: ("change",),
    n.Use: ("change",),
    n.Mechanic: TOP,
    n.Insert: _PATCH,
    n.Replace: _PATCH,
}
_TAKES_NO_NOTES = (n.Prose, n.Ruling, n.Written, n.Language)
_TYPE_WORDS = frozenset({"rule", "power", "place", "text", "number"})


def families_under(line: n.Node | None) -> Families:
    """What may stand under a line that ends with a colon. Under an unread one, anything."""
    return _ANY if not isinstance(line, n.Line) else _UNDER.get(type(line), ("statement",))


def read_line(words: list[Word], families: Families, source: Source) -> n.Node:
    """Parses words as the first family that fits, or raises RulesError."""
    failures = []
    for family in families:
        result = grammar.parse(words, family)
        if not isinstance(result, grammar.Stuck):
            node: n.Node = build(result, source)
            return node
        failures.append(result)
    raise RulesError(explain(words, failures, source))


@attrs.define
class Reader:
    source: Source
    problems: list[Diagnostic] = attrs.Factory(list)
    lines_read: int = 0

    def block(self, entries: list[Entry], families: Families) -> list[n.Line]:
        lines: list[n.Line] = []
        waiting = entries[::-1]
        while waiting and len(self.problems) < MOST_PROBLEMS:
            entry = waiting.pop()
            self.lines_read += 1
            if entry.problem:
                self.problems.append(entry.problem)
            try:
                line = self._line(entry.words, families)
            except RulesError as mistake:
                lines.append(self._broken(entry, families, mistake.diagnostics[0]))
                continue
            if isinstance(line, n.Language):
                wrong = version.mistake_in(line.version.value, line.span, self.lines_read == 1)
                self.problems += filter(None, [wrong])
                self._remarks(line, entry, waiting)
                continue
            if isinstance(line, n.Kind) and line.sheets and not line.members:
                body = self._fields(entry, waiting, families)
            elif entry.opens_block:
                inner = families_under(line)
                if not entry.under:
                    self._adopt(entry, waiting, families, inner)
                body = self.block(entry.under, inner)
                if not body:
                    line = _as_broken(entry, self.source)
            else:
                body = self._remarks(line, entry, waiting)
            lines.append(attrs.evolve(line, body=tuple(body)) if body else line)
        return lines

    def _fields(self, entry: Entry, waiting: list[Entry], outer: Families) -> list[n.Line]:
        """A spreadsheet needs no fields, and then its colon is optional."""
        inner = _UNDER[n.Kind]
        if (
            entry.opens_block
            and not entry.under
            and waiting
            and self._is_stray_field(waiting[-1], outer)
        ):
            self._adopt(entry, waiting, outer, inner)
        if not entry.opens_block and any(self._is_stray_field(one, ()) for one in entry.under):
            message, last = "A colon is missing at the end of this line.", entry.words[-1]
            at = Span(self.source, last.line, last.end_column, last.line, last.end_column + 1)
            self.problems.append(Diagnostic("missing-colon", at, message, "Add `:` here."))
        return self.block(entry.under, inner)

    def _is_stray_field(self, entry: Entry, outer: Families) -> bool:
        is_field = entry.words[0].kind != "PROSE" and self._fits(entry, _UNDER[n.Kind])
        return is_field and not self._fits(entry, outer)

    def _line(self, words: list[Word], families: Families) -> n.Line:
        first = words[0]
        if first.kind == "PROSE":
            return n.Prose(first.text[1:].strip(), span=stretch(self.source, first, first))
        line = read_line(words, (*families, "note"), self.source)
        if isinstance(line, n.Field) and "row" in families and not _names_a_type(line):
            row = grammar.parse(words, "row")
            line = line if isinstance(row, grammar.Stuck) else build(row, self.source)
        assert isinstance(line, n.Line)
        return line

    def _fits(self, entry: Entry, families: Families) -> bool:
        return entry.words[0].kind == "PROSE" or any(
            not isinstance(grammar.parse(entry.words, family), grammar.Stuck) for family in families
        )

    def _broken(self, entry: Entry, families: Families, problem: Diagnostic) -> n.Broken:
        if whole := self._run_on(entry, families):
            entry, problem = whole, run_on(entry.words, self.source)
        homes = (*_KEYWORD_LED, "change")
        home = next((h for h in homes if h not in families and self._fits(entry, (h,))), None)
        if home and not self._fits(entry, families):
            problem = misplaced(entry.words, home, self.source)
        elif families in (_PATCH, _UNDER[n.Define]) and self._is_bare_value(entry, families):
            problem = bare_value(entry.words, families is _PATCH, self.source)
        if not entry.problem and not (entry.excused and self._fits(entry, _ANY)):
            self.problems.append(problem)
        # What the line was meant to be is unknown, so anything may stand under it.
        # A title with no keyword before it is most likely the game's.
        word = next((word.text for word in entry.words if word.kind == "NAME"), "game")
        is_header = word == "game" or nearest(word, grammar.first_words("declaration")) == "game"
        inner = (*_ANY, "credit") if is_header else _ANY
        body = tuple(self.block(entry.under, inner))
        return attrs.evolve(_as_broken(entry, self.source), body=body)

    def _is_bare_value(self, entry: Entry, families: Families) -> bool:
        keywords = (grammar.first_words(family) for family in families)
        is_led = any(entry.words[0].text in words for words in keywords)
        is_led = is_led and entry.words[0].kind == "NAME" and entry.words[0].text != "not"
        return not is_led and len(entry.words) > 1 and self._fits(entry, ("cell",))

    def _run_on(self, entry: Entry, families: Families) -> Entry | None:
        """The line joined to those under it, if it was only continued without brackets."""
        if entry.opens_block or self._fits(entry, families):
            return None
        words = entry.words
        for count, under in enumerate(entry.under[:_LONGEST_RUN_ON], 1):
            words = words + under.words
            whole = attrs.evolve(entry, words=words, under=under.under + entry.under[count:])
            if self._fits(whole, families):
                return whole
        return None

    def _adopt(self, entry: Entry, waiting: list[Entry], outer: Families, inner: Families) -> None:
        """Reports an empty block, and takes in the lines after it that only lack their margin."""
        while waiting and self._fits(waiting[-1], (*inner, "note")):
            if waiting[-1].words[0].kind != "PROSE" and self._fits(waiting[-1], outer):
                break
            entry.under.append(waiting.pop())
        if entry.problem:
            return
        self.problems.append(
            Diagnostic(
                "indentation",
                entry.span(self.source),
                "This line ends with a colon, but nothing is indented under it.",
                "Put the lines that belong to it below it, two spaces further in.",
            )
        )

    def _remarks(self, line: n.Line, entry: Entry, waiting: list[Entry]) -> list[n.Line]:
        """The body of a line that opens no block. What cannot be there goes back to `waiting`."""
        families: Families = ("when_empty",) if isinstance(line, n.Place) else ()
        remarks: list[Entry] = []
        strays: list[Entry] = []
        for under in entry.under:
            word = under.words[0]
            known = ("ruling", "written", *(["when"] if families else []))
            is_remark = word.kind == "PROSE" or word.text in known
            if not is_remark and not self._fits(under, _ANY):
                is_remark = nearest(word.text, known) is not None
            is_remark = is_remark and not isinstance(line, _TAKES_NO_NOTES)
            (remarks if is_remark else strays).append(under)
        if strays:
            if isinstance(line, n.Use) and self._fits(strays[0], _UNDER[n.Use]):
                message = "A colon is missing at the end of this line."
                at = entry.span(self.source)
                self.problems.append(Diagnostic("missing-colon", at, message, "Add `:` after it."))
                return self.block(entry.under, _UNDER[n.Use])
            strays[0].problem = strays[0].problem or self._too_far_in(entry, strays[0])
            for stray in reversed(strays):
                stray.excused = True
                waiting.append(stray)
        return self.block(remarks, families)

    def _too_far_in(self, entry: Entry, stray: Entry) -> Diagnostic:
        above = entry.words[0].line
        return Diagnostic(
            "indentation",
            stray.span(self.source),
            f"This line is indented under line {above}, which does not open a block.",
            f"Line it up with line {above}. A line can go on to the next only inside brackets.",
        )


def _as_broken(entry: Entry, source: Source) -> n.Broken:
    names = tuple(word.text for word in entry.words if word.kind == "NAME")
    return n.Broken(names, span=entry.span(source))


def _names_a_type(field: n.Field) -> bool:
    """In a variant's patch, tells the field `suit: Toy` from the table row `red: 3`."""
    if field.key or field.default or len(field.type.options) > 1:
        return True
    match field.type.options[0].value:
        case n.Name(text=text) | n.Binary(operator="of", right=n.Name(text=text)):
            return text[0].isupper() or text in _TYPE_WORDS
    return False
