"""A user's own colours, words and templates."""

import pytest

import rulespec
from rulespec.book import FORMATS
from rulespec.book.theme import Theme
from rulespec.scene import svg, svg_parts


def test_the_built_in_colours_can_be_read():
    assert list(Theme().warnings()) == []
    assert all(svg.contrast(fill, svg.ink_on(fill)) >= 4.5 for fill in svg._COLOURS.values())
    assert all(svg.contrast(fill, "#ffffff") >= 4.5 for fill in svg_parts._SEATS)
    assert round(svg.contrast("#000000", "#ffffff")) == 21


@pytest.mark.parametrize("format_", FORMATS)
def test_a_theme_beside_the_game_changes_its_words(fair, format_):
    fair.write("theme/theme.toml", '[words]\ngoal = "Aim <i>#{}"\n[colours]\naccent = "#5a1030"')
    assert "Aim <i>#{}" in fair.read(format_=format_)


def test_colours_reach_the_page_and_its_pictures(fair):
    fair.print(format_="html")
    folder = fair.write("../mine/theme.toml", '[colours]\naccent = "#5a1030"').parent
    page = fair.print(format_="html", theme=folder).data.decode()
    assert 'fill="#5a1030"' in page and Theme().colours["accent"] not in page


def test_a_theme_that_is_hard_to_read_gets_warnings(fair):
    fair.write("theme/theme.toml", '[type]\nsize = 9\n[colours]\nmuted = "#cccccc"')
    found = {(one.code, one.span.line) for one in fair.print().warnings}
    assert found == {("small-type", 2), ("low-contrast", 4)}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('[colours]\nacent = "#000000"', "nothing called `acent`"),
        ('[colours]\naccent = "red; }"', "not a colour"),
        ('[type]\nfont = "Papyrus"', "no font called"),
        ('[type]\nsize = "big"', "number of points"),
        ('[words]\ngoal = "{title}"', "nothing fills"),
        ("[words]\ngoal = ", "cannot be read"),
    ],
)
def test_a_mistake_in_a_theme_names_its_line(fair, text, says):
    fair.write("theme/theme.toml", text)
    with pytest.raises(rulespec.RulesError, match=says) as caught:
        fair.print("aid", "pdf")
    assert caught.value.diagnostics[0].span.line == 2


@pytest.mark.parametrize(("format_", "ending"), [("md", "md"), ("html", "html"), ("pdf", "typ")])
def test_a_template_can_extend_the_built_in_one(fair, format_, ending):
    block = "{% block after %}Thanks for playing{% endblock %}"
    fair.write(f"theme/book.{ending}.j2", f'{{% extends "built-in/book.{ending}.j2" %}}{block}')
    text = fair.read(format_=format_)
    assert "Win the best prize." in text and "Thanks for playing" in text


@pytest.mark.parametrize(
    ("ending", "line", "says"),
    [
        ("md", "{{ book.__class__.__mro__ }}", "unsafe"),
        ("md", '{% include "../prizes.csv" %}', "no template"),
        ("md", "{{ book.titel }}", "titel"),
        ("md", "{% if %}", "fails"),
        ("typ", "#nothing", "Typst says"),
    ],
)
def test_a_template_stays_in_its_sandbox_and_its_faults_name_their_line(fair, ending, line, says):
    fair.write(f"theme/book.{ending}.j2", f"Hello\n{line}\n")
    with pytest.raises(rulespec.RulesError, match=says) as caught:
        fair.print("aid", "pdf" if ending == "typ" else ending)
    assert caught.value.diagnostics[0].span.line == 2
