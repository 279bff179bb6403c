"""A user's own phrases.toml."""

import pytest

from english.wordings import TABLE, english, passage
from rulespec_compiler.diagnostics import RulesError

GAME = TABLE + "action act:\n  shuffle deck\n  deal 2 from deck to your.hand\n"


def said_with(folder, phrases):
    (folder / "phrases.toml").write_text(phrases, encoding="utf-8")
    return str(passage(english(GAME, folder), "act"))


def test_a_phrase_and_a_plural_can_be_replaced(tmp_path):
    phrases = '[move]\nshuffle = "mix {{ place|possessive }} cards"\n[plurals]\ncard = "cardz"\n'
    assert said_with(tmp_path, phrases) == ("Mix the deck's cards. Draw 2 cardz from the deck.")


def test_a_phrase_can_ask_its_parts_for_their_number(tmp_path):
    phrases = "[move]\nshuffle = \"{{ place.does('is shuffled') }}\"\n"
    assert said_with(tmp_path, phrases).startswith("The deck is shuffled.")


@pytest.mark.parametrize(
    ("phrases", "line", "words"),
    [
        ('[move]\n\nshufle = "x"\n', 3, "Did you mean `move.shuffle`?"),
        ('[move]\nshuffle = "{{ pile }}"\n', 2, "It can use `place`."),
        ('[move]\nshuffle = "{{ place"\n', 2, "The built-in phrase is"),
        ('[move]\nshuffle = "{{ place.__class__.__mro__ }}"\n', 2, "unsafe"),
        ("[move]\nshuffle = 3\n", 2, "Put it in quotes."),
        ('shuffle = "x"\n', 1, "in no group"),
        ("[move]\nshuffle = mix\n", 2, "cannot be read"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, phrases, line, words):
    with pytest.raises(RulesError) as raised:
        said_with(tmp_path, phrases)
    (found,) = raised.value.diagnostics
    assert found.span.line == line
    assert words in f"{found.message} {found.fix}"
