"""The protocol's requests in, on standard input, and its answers out.

Everything runs on one thread. Checking waits for a pause in the typing and goes in short steps,
so a request is answered between two of them and a further edit cancels the rest.
"""

from __future__ import annotations

import asyncio
import hashlib
import logging
import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from lsprotocol import types as lsp
from pygls import uris
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from rulespec.lsp import completion, reading, renaming
from rulespec.lsp.hover import hover as describe
from rulespec.lsp.index import Mention
from rulespec.lsp.messages import Translator
from rulespec.lsp.project import Analysis, Project
from rulespec.lsp.spots import Spot, real
from rulespec_compiler.diagnostics import RulesError
from rulespec_compiler.formatting import format_text

# Seconds without typing before the first check, and before the slower ones.
_PAUSE, _LONGER_PAUSE = 0.1, 0.4
# Long enough for the thread that reads standard input to hand over a request.
_BREATH = 0.002
_WATCHED = "**/*.{rules,csv,tsv,xlsx,toml}"


class Server(LanguageServer):
    def __init__(self) -> None:
        # With whole texts there is no second count of lines that could disagree with ours.
        super().__init__("rulespec", "", text_document_sync_kind=lsp.TextDocumentSyncKind.Full)
        self.project = Project()
        self.uris: dict[str, str] = {}
        self._found: dict[str, dict[str, list[lsp.Diagnostic]]] = {}
        self._sent: dict[str, tuple[int | None, list[lsp.Diagnostic]]] = {}
        self._checking: asyncio.Task[None] | None = None

    def translator(self) -> Translator:
        encoding = self.workspace.position_encoding or "utf-16"
        return Translator(self.project.texts, self.uris, getattr(encoding, "value", encoding))

    def changed(self, uri: str, is_open: bool = True) -> None:
        path = _path(uri)
        if is_open:
            self.uris[path] = uri
            self.project.change(path, self.workspace.get_text_document(uri).source)
        else:
            self.uris.pop(path, None)
            self._found.pop(path, None)
            self.project.change(path, None)
        self.check_again(path)

    def check_again(self, first: str = "") -> None:
        if self._checking:
            self._checking.cancel()
        paths = sorted(self.uris, key=lambda path: path != first)
        self._checking = asyncio.get_running_loop().create_task(self._check(paths))

    async def _check(self, paths: Sequence[str]) -> None:
        await asyncio.sleep(_PAUSE)
        self._publish()
        for deeply in (False, True):
            for path in paths:
                try:
                    analysis = self.project.analysis(path)
                    for _ in analysis.go_deeper() if deeply else ():
                        await asyncio.sleep(_BREATH)
                    self._found[path] = self.translator().diagnostics(analysis)
                except Exception:
                    logging.getLogger(__name__).exception("rulespec went wrong on %s", path)
                    self._found[path] = {}
                self._publish(path)
                await asyncio.sleep(_BREATH)
            await asyncio.sleep(_LONGER_PAUSE)

    def _publish(self, checked: str = "") -> None:
        """Sends what has changed. Several open files may each have found the same fault."""
        merged: dict[str, list[lsp.Diagnostic]] = {uri: [] for uri in self._sent}
        if checked:
            merged[self.uris[checked]] = []
        for path in sorted(self._found, key=lambda path: path != checked):
            for uri, found in self._found[path].items():
                known = [(one.range, one.message) for one in merged.setdefault(uri, [])]
                merged[uri] += [one for one in found if (one.range, one.message) not in known]
        for uri, found in merged.items():
            version = self._sent.get(uri, (None,))[0] if uri in self.uris.values() else None
            if uri == self.uris.get(checked):
                version = self.workspace.get_text_document(uri).version
            if self._sent.get(uri) != (version, found):
                self._sent[uri] = version, found
                self.text_document_publish_diagnostics(
                    lsp.PublishDiagnosticsParams(uri, found, version)
                )

    def cursor(self, uri: str, position: lsp.Position) -> tuple[str, int, int]:
        path, line = self.opened(uri), position.line + 1
        ruler = self.translator().ruler(path)
        line = min(line, len(ruler.rows))
        return path, line, ruler.column(line, position.character)

    def opened(self, uri: str) -> str:
        if (path := _path(uri)) not in self.project.texts:
            raise _refusal("This file is not open.")
        return path

    def mention(self, uri: str, position: lsp.Position) -> tuple[Analysis, Mention | None]:
        path, line, column = self.cursor(uri, position)
        analysis = self.project.host(path)
        return analysis, analysis.index(whole=True).at(path, line, column)


def _path(uri: str) -> str:
    """A file that was never saved is given a place where nothing lies beside it."""
    path = uris.to_fs_path(uri) if uris.uri_scheme(uri) == "file" else None
    digest = hashlib.sha256(uri.encode()).hexdigest()[:16]
    return real(path or str(Path(tempfile.gettempdir(), f"rulespec-{digest}", "untitled.rules")))


def _refusal(message: str) -> JsonRpcException:
    return JsonRpcException(message, lsp.LSPErrorCodes.RequestFailed.value)


server = Server()


def serve() -> None:
    # pygls closes the stream that it is given, and a stray `print` must not reach the editor.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as answers, redirect_stdout(sys.stderr):
        server.start_io(stdout=answers)


@server.feature(lsp.INITIALIZED)
def watch_files(_: lsp.InitializedParams) -> None:
    abilities = server.client_capabilities.workspace
    watching = abilities.did_change_watched_files if abilities else None
    if watching and watching.dynamic_registration:
        options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(_WATCHED)])
        wanted = lsp.Registration("sources", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(lsp.RegistrationParams([wanted]))


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def opened(params: lsp.DidOpenTextDocumentParams) -> None:
    server.changed(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def edited(params: lsp.DidChangeTextDocumentParams) -> None:
    server.changed(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: lsp.DidCloseTextDocumentParams) -> None:
    server.changed(params.text_document.uri, is_open=False)


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def saved(params: lsp.DidSaveTextDocumentParams) -> None:
    server.changed(params.text_document.uri)


@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def changed_on_disk(_: lsp.DidChangeWatchedFilesParams) -> None:
    server.project.forget()
    server.check_again()


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions([".", "{"]))
def complete(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    path, line, column = server.cursor(params.text_document.uri, params.position)
    project = server.project
    start, found = completion.complete(
        project.analysis(path), project.last_sound(path), line, column
    )
    return server.translator().suggestions(found, Spot(path, line, start, column))


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def hover(params: lsp.HoverParams) -> lsp.Hover | None:
    path, line, column = server.cursor(params.text_document.uri, params.position)
    analysis = server.project.host(path)
    found = describe(analysis, server.project.last_sound(analysis.path), path, line, column)
    if found is None:
        return None
    # As Markdown, a game's own text could bring links and images into the editor.
    text = lsp.MarkupContent(lsp.MarkupKind.PlainText, found[0])
    return lsp.Hover(text, server.translator().range(found[1]) if found[1] else None)


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def definition(params: lsp.DefinitionParams) -> list[lsp.Location]:
    analysis, mention = server.mention(params.text_document.uri, params.position)
    if mention is None:
        found = analysis.files_named(*server.cursor(params.text_document.uri, params.position))
    else:
        further = mention.targets - {mention.spot}
        kind = {mention.kind} if mention.kind and mention.kind.line else set()
        found = further or kind or mention.targets
    return [server.translator().location(spot) for spot in sorted(found)]


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def references(params: lsp.ReferenceParams) -> list[lsp.Location]:
    analysis, mention = server.mention(params.text_document.uri, params.position)
    if mention is None:
        return []
    found = renaming.references(mention, renaming.family(server.project, analysis))
    everything = params.context.include_declaration
    spots = {one.spot for one in found if everything or not one.sort or one.kind}
    return list(map(server.translator().location, sorted(spots)))


@server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(params: lsp.PrepareRenameParams) -> lsp.Range:
    try:
        mention = renaming.renamable(*server.mention(params.text_document.uri, params.position))
    except renaming.Refusal as refusal:
        raise _refusal(str(refusal)) from None
    return server.translator().range(mention.spot)


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
def rename(params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    analysis, mention = server.mention(params.text_document.uri, params.position)
    try:
        edits = renaming.rename(server.project, analysis, mention, params.new_name)
    except renaming.Refusal as refusal:
        raise _refusal(str(refusal)) from None
    return server.translator().edit(edits)


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def symbols(params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    file = server.project.parse(Path(server.opened(params.text_document.uri)))
    return list(map(server.translator().symbol, reading.headings(file.lines)))


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
def formatting(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
    path = server.opened(params.text_document.uri)
    try:
        tidy = format_text(server.project.texts[path], path)
    except RulesError:
        # The mistakes are underlined already, and an error here would greet every save.
        return None
    return list(server.translator().differences(path, tidy))


@server.feature(
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL,
    lsp.SemanticTokensLegend(reading.COLOURS, reading.SHADES),
)
def tokens(params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    path = server.opened(params.text_document.uri)
    analysis = server.project.host(path)
    return server.translator().tokens(reading.colours(analysis.files[path], analysis.index()))
