"""An editor for the tests: pygls's own client, talking to `rulespec lsp` over its pipes."""

import asyncio
import re
import shutil
import sys
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls import uris
from pygls.lsp.client import LanguageClient

SAMPLE = Path(__file__).with_name("orchard")
PATIENCE = 90


def units(text):
    return len(text.encode("utf-16-le")) // 2


def offset(text, position):
    """Counted apart from the server: lines end in CR or LF, and characters are UTF-16."""
    rows = [*re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text), ""]
    start = rows[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
    return len("".join(rows[: position.line])) + len(start)


class Editor:
    def __init__(self, loop):
        self.loop, self.client = loop, LanguageClient("tests", "1")
        self.folder, self.texts, self.version = None, {}, 0
        self.published, self.watched = {}, []

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self.published[params.uri] = params

        @self.client.feature(lsp.CLIENT_REGISTER_CAPABILITY)
        def registered(params):
            self.watched += params.registrations

    def wait(self, start):
        async def run():
            return await asyncio.wait_for(start(), PATIENCE)

        return self.loop.run_until_complete(run())

    def ask(self, method, params):
        return self.wait(lambda: getattr(self.client, f"text_document_{method}_async")(params))

    def tell(self, method, params):
        async def run():
            getattr(self.client, method)(params)
            await asyncio.sleep(0)

        self.wait(run)

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def document(self, name):
        return lsp.TextDocumentIdentifier(self.uri(name))

    def text(self, name):
        return self.text_at(self.uri(name))

    def text_at(self, uri):
        known = self.texts.get(uri)
        return Path(uris.to_fs_path(uri)).read_text(encoding="utf-8") if known is None else known

    def type(self, name, text=None):
        """Opens the file if need be, and gives it this text without saving."""
        uri, text = self.uri(name), self.text(name) if text is None else text
        self.version += 1
        if uri in self.texts:
            document = lsp.VersionedTextDocumentIdentifier(self.version, uri)
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            self.tell(
                "text_document_did_change", lsp.DidChangeTextDocumentParams(document, [change])
            )
        else:
            item = lsp.TextDocumentItem(uri, "rulespec", self.version, text)
            self.tell("text_document_did_open", lsp.DidOpenTextDocumentParams(item))
        self.texts[uri] = text

    def replace(self, name, old, new):
        assert old in self.text(name)
        self.type(name, self.text(name).replace(old, new, 1))

    def close(self, uri):
        document = lsp.TextDocumentIdentifier(uri)
        self.tell("text_document_did_close", lsp.DidCloseTextDocumentParams(document))
        del self.texts[uri]

    def at(self, name, marked):
        """The document and the position of the `|` in a quotation from it."""
        if self.uri(name) not in self.texts:
            self.type(name)
        text = self.text(name)
        rows = text[: text.index(marked.replace("|", "")) + marked.index("|")].split("\n")
        position = lsp.Position(len(rows) - 1, units(rows[-1]))
        return {"text_document": self.document(name), "position": position}

    def covered(self, uri, range_):
        text = self.text_at(uri)
        return text[offset(text, range_.start) : offset(text, range_.end)]

    def edited(self, uri, edits):
        text = self.text_at(uri)
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            start, end = offset(text, edit.range.start), offset(text, edit.range.end)
            text = text[:start] + edit.new_text + text[end:]
        return text

    def findings(self, name, count):
        """Waits until the file has that many, and gives the words and the diagnostic of each."""
        uri = self.uri(name)

        async def arrival():
            while uri not in self.published or len(self.published[uri].diagnostics) != count:
                await asyncio.sleep(0.01)

        self.wait(arrival)
        return [(self.covered(uri, one.range), one) for one in self.published[uri].diagnostics]


@pytest.fixture(scope="package")
def running():
    editor = Editor(asyncio.new_event_loop())
    client = editor.client
    editor.wait(lambda: client.start_io(sys.executable, "-m", "rulespec", "lsp"))
    abilities = lsp.ClientCapabilities(
        workspace=lsp.WorkspaceClientCapabilities(
            did_change_watched_files=lsp.DidChangeWatchedFilesClientCapabilities(True)
        )
    )
    editor.started = editor.wait(lambda: client.initialize_async(lsp.InitializeParams(abilities)))
    editor.tell("initialized", lsp.InitializedParams())
    yield editor
    editor.wait(lambda: client.shutdown_async(None))
    editor.tell("exit", None)
    assert editor.wait(client._server.wait) == 0
    editor.wait(client.stop)
    editor.loop.close()


@pytest.fixture
def editor(running, tmp_path):
    running.folder = shutil.copytree(SAMPLE, tmp_path.resolve() / "my orchard é")
    yield running
    for uri in list(running.texts):
        running.close(uri)
