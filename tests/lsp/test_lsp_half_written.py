"""Every request has an answer, wherever the typing has got to."""

import random

import pytest
from lsprotocol import types as lsp

from rulespec.lsp.spots import Ruler

STRAY = ["", "", ".", "(", '"', "[", " each ", ":", "{", "😀", "\t", ")", "\n)", "\f"]


@pytest.mark.parametrize("count", [25, pytest.param(1000, marks=pytest.mark.slow)])
def test_any_cursor_in_any_unfinished_line(editor, count):
    whole = {name: editor.text(name) for name in ("game.rules", "long.rules")}
    dice = random.Random(count)
    for _ in range(count):
        name = dice.choice(list(whole))
        cut = dice.randrange(len(whole[name]))
        start, rest = whole[name][:cut] + dice.choice(STRAY), whole[name][cut:]
        editor.type(name, start + dice.choice(["", rest, rest[rest.find("\n") :]]))
        cursor, uri = editor.at(name, f"{start}|"), editor.uri(name)
        for item in editor.ask("completion", lsp.CompletionParams(**cursor))[:1]:
            assert start.endswith(editor.covered(uri, item.text_edit.range))
        said = editor.ask("hover", lsp.HoverParams(**cursor))
        assert said is None or said.contents.value
        for place in editor.ask("definition", lsp.DefinitionParams(**cursor)):
            assert "\n" not in editor.covered(place.uri, place.range)
        for one in editor.ask("document_symbol", lsp.DocumentSymbolParams(editor.document(name))):
            assert one.range.start <= one.selection_range.start <= one.range.end
        tokens = editor.ask("semantic_tokens_full", lsp.SemanticTokensParams(editor.document(name)))
        assert all(length > 0 for length in tokens.data[2::5])
        editor.type(name, whole[name])


@pytest.mark.parametrize(("encoding", "units"), [("utf-8", 10), ("utf-16", 5), ("utf-32", 4)])
def test_columns_in_each_encoding(encoding, units):
    # The compiler sees one letter where the editor has a letter and an accent.
    ruler = Ruler("\ufeffab\r\n😀e\u0301\u2028x\ry", encoding)
    assert (ruler.character(2, 4), ruler.column(2, units)) == (units, 4)
    assert ruler.column(1, 99) == 3 and ruler.character(3, 2) == 1
