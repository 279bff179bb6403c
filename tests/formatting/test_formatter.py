"""The formatter changes only margins and spaces, on the project's files and on mangled copies."""

import itertools
import random
from pathlib import Path

import pytest

from rulespec_compiler.diagnostics import RulesError
from rulespec_compiler.formatting import format_text
from rulespec_compiler.syntax import parse_text
from rulespec_compiler.syntax.words import split
from rulespec_compiler.variants import assemble

ROOT = Path(__file__).parents[2]
FILES = [
    path
    for folder in ("games", "compiler", "rulespec", "tests")
    for path in sorted((ROOT / folder).rglob("*.rules"))
    if "frozen" not in path.relative_to(ROOT).parts
]


def tidy(text):
    return format_text(text, "game.rules")


def mangled(text, dice):
    """The same words, with other margins, gaps, blank lines and new comments."""
    step, rows = dice.choice([" ", "   ", "    ", "\t"]), []
    for row in text.split("\n"):
        content = row.lstrip()
        margin = step * ((len(row) - len(content)) // 2)
        if content and content[0] not in ">#":
            words = split(content, 1)
            content = words[0].text
            for before, word in itertools.pairwise(words):
                may_touch = (before.kind == "SIGN") != (word.kind == "SIGN")
                content += " " * dice.randint(0 if may_touch else 1, 3) + word.text
            if words[-1].kind != "COMMENT" and dice.random() < 0.1:
                content += f"#trailing ( {len(rows)}"
            if dice.random() < 0.1:
                rows.append(" " * dice.randrange(9) + f'# alone " {len(rows)}')
        rows.append(margin + content + " " * dice.randrange(3))
    return "\n".join(rows)


def without_new_comments(text):
    rows = (row.partition("  #trailing")[0] for row in text.split("\n"))
    return [row for row in rows if row and "# alone" not in row]


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(ROOT)))
def test_meaning_and_comments_are_kept_and_the_result_is_stable(path):
    text = path.read_text(encoding="utf-8")
    file = parse_text(text, "game.rules")
    if file.problems:
        with pytest.raises(RulesError):
            tidy(text)
        return
    neat = tidy(text)
    messy = mangled(neat, random.Random(path.name))
    result = tidy(messy)
    parsed = parse_text(result, "game.rules")
    assert parsed == file
    assert [c.text for c in parsed.comments] == [
        word.text[1:].rstrip()
        for row in messy.split("\n")
        if not row.lstrip().startswith(">") or "#trailing" in row
        for word in split(row, 1)
        if word.kind == "COMMENT"
    ]
    code = [
        [row.strip() if "#" in row else row for row in without_new_comments(one)]
        for one in (result, neat)
    ]
    assert code[0] == code[1]
    assert tidy(result) == result


@pytest.mark.parametrize(
    ("messy", "neat"),
    [
        ("define x=-1- -f (a) . b*( 2+[ 1,2 ] )", "define x = -1 - -f(a).b * (2 + [1, 2])\n"),
        ("define x = not(a)and(b)", "define x = not (a) and (b)\n"),
        ("define x = a ≥ 2 × 3", "define x = a >= 2 * 3\n"),
        (
            "game “A  b”:\n\tplayers(2 to 4)\n\t>Two  gaps  \n\t>",
            'game "A  b":\n  players (2 to 4)\n  > Two  gaps\n  >\n',
        ),
        ('accept open - tie "a-b",because "c"', 'accept open-tie "a-b", because "c"\n'),
        (
            "\n\nevent a\n\n\n\n\nplay:\n do a\n\n\n do b\n\n\n",
            "event a\n\n\nplay:\n  do a\n\n  do b\n",
        ),
        (
            "define x = f(\n1,# one\n # two\n      [2,\n 3]\n   )",
            "define x = f(\n  1,  # one\n  # two\n  [2,\n    3]\n)\n",
        ),
        (
            "play:\n for each a in [\n  b]:\n  do c",
            "play:\n  for each a in [\n      b]:\n    do c\n",
        ),
        (
            "play:\n# first\n    do a\n    # last\n# next\nevent b",
            "play:\n  # first\n  do a\n  # last\n# next\nevent b\n",
        ),
        ("event  a\r\nevent b\r\n", "event a\r\nevent b\r\n"),
        ("", ""),
    ],
)
def test_layout(messy, neat):
    assert tidy(messy) == neat
    assert tidy(neat) == neat


def test_a_variant_still_finds_a_line_that_it_quotes(tmp_path):
    game = 'game "G":\n  players 2\nplay:\n  set a to 1+f( 2 )\n  do b\n'
    (tmp_path / "v.rules").write_text(
        'variant "V" of "game.rules":\n  remove "set a to 1+f( 2 )"\n'
    )
    for text in (game, tidy(game)):
        (tmp_path / "game.rules").write_text(text)
        file = assemble(tmp_path / "v.rules").file
        assert not file.problems
        assert [line.span.text for line in file.lines[-1].body] == ["do b"]
