"""The compiler's values in, the protocol's out, with positions as the editor counts them."""

from __future__ import annotations

import contextlib
import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from lsprotocol import types as lsp

from rulespec.lsp import reading
from rulespec.lsp.project import Analysis
from rulespec.lsp.roles import Sort
from rulespec.lsp.scopes import Suggestion
from rulespec.lsp.spots import Ruler, Spot, real
from rulespec_compiler import tables
from rulespec_compiler.decoding import decode
from rulespec_compiler.diagnostics import Diagnostic, Severity, Span
from rulespec_compiler.syntax import nodes as n
from rulespec_compiler.syntax.walk import walk

_SEVERITIES = {
    Severity.ERROR: lsp.DiagnosticSeverity.Error,
    Severity.WARNING: lsp.DiagnosticSeverity.Warning,
    Severity.NOTE: lsp.DiagnosticSeverity.Information,
}
# The protocol has the same icons under the same names for symbols and for suggestions.
_ICONS = {
    Sort.KIND: "Class",
    Sort.MEMBER: "EnumMember",
    Sort.CONSTANT: "Constant",
    Sort.STATE: "Field",
    Sort.DEFINITION: "Function",
    Sort.ROUTINE: "Method",
    Sort.EVENT: "Event",
    Sort.LABEL: "Property",
    Sort.LOCAL: "Variable",
    Sort.MECHANIC: "Module",
}


class Translator:
    """Good until a text changes. `texts` and `uris` are those of the open files, by real path."""

    def __init__(self, texts: Mapping[str, str], uris: Mapping[str, str], encoding: str) -> None:
        self._texts, self._uris, self._encoding = texts, uris, encoding
        self._rulers: dict[str, Ruler] = {}

    def ruler(self, path: str) -> Ruler:
        if path not in self._rulers:
            text = self._texts.get(path)
            if text is None:
                with contextlib.suppress(OSError):
                    text = decode(Path(path).read_bytes())
            self._rulers[path] = Ruler(text or "", self._encoding)
        return self._rulers[path]

    def uri(self, path: str) -> str:
        return self._uris.get(path) or tables.file_of(Path(path)).as_uri()

    def _position(self, path: str, line: int, column: int) -> lsp.Position:
        return lsp.Position(max(line - 1, 0), self.ruler(path).character(line, column))

    def range(self, at: Spot | Span) -> lsp.Range:
        path, last = (at.path, at.line) if isinstance(at, Spot) else (_path(at), at.end_line)
        ends = (at.line, at.column), (last, at.end_column)
        return lsp.Range(*(self._position(path, *end) for end in ends))

    def location(self, at: Spot | Span) -> lsp.Location:
        return lsp.Location(
            self.uri(at.path if isinstance(at, Spot) else _path(at)), self.range(at)
        )

    def diagnostics(self, analysis: Analysis) -> dict[str, list[lsp.Diagnostic]]:
        """By URI. An error in another file is also shown on the line that brings that file in."""
        found = defaultdict(list)
        for one in analysis.findings():
            if one.span.source.path:
                found[self.uri(_path(one.span))].append(self._diagnostic(one, one.span))
            is_elsewhere = not one.span.source.path or _path(one.span) != analysis.path
            if is_elsewhere and one.severity is Severity.ERROR:
                echo = self._diagnostic(one, _doorway(one, analysis))
                found[self.uri(analysis.path)].append(echo)
        return found

    def _diagnostic(self, found: Diagnostic, at: Span) -> lsp.Diagnostic:
        message = "\n".join(filter(None, [found.message, found.label, found.fix]))
        related = [(one.span, one.label) for one in found.related if one.span != at]
        if at != found.span and found.span.source.path:
            message = f"{Path(found.span.source.path).name}:{found.span.line}: {message}"
            related.insert(0, (found.span, found.message))
        return lsp.Diagnostic(
            self.range(at),
            message,
            _SEVERITIES[found.severity],
            found.code,
            source="rulespec",
            related_information=[
                lsp.DiagnosticRelatedInformation(self.location(span), label)
                for span, label in related
                if span.source.path
            ],
        )

    def symbol(self, heading: reading.Heading) -> lsp.DocumentSymbol:
        return lsp.DocumentSymbol(
            heading.text,
            lsp.SymbolKind[_ICONS[heading.sort]] if heading.sort else lsp.SymbolKind.Namespace,
            self.range(heading.span),
            self.range(heading.name),
            heading.detail,
            children=[self.symbol(inner) for inner in heading.under],
        )

    def suggestions(self, found: Iterable[Suggestion], word: Spot) -> list[lsp.CompletionItem]:
        replaced = self.range(word)
        return [
            lsp.CompletionItem(
                one.text,
                kind=lsp.CompletionItemKind[_ICONS[one.sort] if one.sort else "Keyword"],
                detail=one.detail or None,
                sort_text=f"{rank:05}",
                text_edit=lsp.TextEdit(replaced, one.text),
            )
            for rank, one in enumerate(found)
        ]

    def tokens(self, coloured: Iterable[tuple[Spot, str, list[str]]]) -> lsp.SemanticTokens:
        data: list[int] = []
        last = lsp.Position(0, 0)
        for spot, colour, shades in coloured:
            at = self.range(spot)
            down, length = at.start.line - last.line, at.end.character - at.start.character
            across = at.start.character - (0 if down else last.character)
            bits = sum(1 << reading.SHADES.index(shade) for shade in shades)
            data += (down, across, length, reading.COLOURS.index(colour), bits)
            last = at.start
        return lsp.SemanticTokens(data)

    def edit(self, edits: Mapping[Spot, str]) -> lsp.WorkspaceEdit:
        changes = defaultdict(list)
        for spot, text in sorted(edits.items()):
            changes[self.uri(spot.path)].append(lsp.TextEdit(self.range(spot), text))
        return lsp.WorkspaceEdit(dict(changes))

    def differences(self, path: str, new: str) -> Iterator[lsp.TextEdit]:
        """Only the rows that change, so that the cursor and the folds stay where they are."""
        old_rows, new_rows = _rows(self._texts[path]), _rows(new)
        count = len(self.ruler(path).rows)
        end_of_text = self._position(path, count, len(self._texts[path]) + 1)
        for tag, start, end, first, last in difflib.SequenceMatcher(
            None, old_rows, new_rows
        ).get_opcodes():
            if tag != "equal":
                ends = (
                    lsp.Position(row, 0) if row < count else end_of_text for row in (start, end)
                )
                yield lsp.TextEdit(lsp.Range(*ends), "".join(new_rows[first:last]))


def _rows(text: str) -> list[str]:
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def _path(span: Span) -> str:
    return real(span.source.path)


def _doorway(found: Diagnostic, analysis: Analysis) -> Span:
    """The line of the open file that is most to do with a fault in another."""
    own = [one.span for one in found.related if _path(one.span) == analysis.path]
    other, folder = _path(found.span), Path(analysis.path).parent
    for node in walk(analysis.file):
        if isinstance(node, n.Text):
            named = tables.file_of(Path(real(str(folder / node.value))))
            own += [node.span] * (named == tables.file_of(Path(other)))
        elif isinstance(node, n.Use) and node.name.text == Path(other).stem:
            own.append(node.span)
    lines = (line.span for line in analysis.file.lines)
    return own[0] if own else next(lines, Span(analysis.file.source, 1, 1, 1, 1))
