"""A theme that came with a stranger's game reads nothing of yours, and cannot run for ever.

No test names a package that could be downloaded: the one here is local, and made by the test.
"""

import io
import os
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest
from PIL import Image

import rulespec
from rulespec.book import confinement, pdf, rendering
from rulespec.english.phrasebook import built_in
from rulespec.workbench import livebook

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It needs links and limits.")

EXTENDS = '{% extends "built-in/cards.typ.j2" %}'


def refusal(fair, *call):
    with pytest.raises(rulespec.RulesError) as caught:
        fair.print(*call)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize(
    "name",
    [
        *("theme", "theme/theme.toml", "theme/phrases.toml", "phrases.toml"),
        *("theme/book.md.j2", "theme/fonts", "theme/fonts/deep/one.ttf"),
    ],
)
def test_no_link_leads_out(fair, name):
    secret = fair.write("../private/theme.toml", "hush hush")
    (fair.folder / name).parent.mkdir(parents=True, exist_ok=True)
    (fair.folder / name).symlink_to(secret if "." in name else secret.parent)
    game = rulespec.load(fair.folder)
    for show in (fair.print, lambda: livebook.render(game, played=False)):
        with pytest.raises(rulespec.RulesError, match="leads out of its folder") as caught:
            show()
        assert "hush" not in str(caught.value)


def test_a_link_within_the_theme_and_a_chosen_link_are_followed(fair):
    real = fair.write("../mine/words/mine.toml", '[words]\ngoal = "The aim"')
    (real.parent.parent / "theme.toml").symlink_to(real)
    (fair.folder / "chosen").symlink_to(real.parent.parent)
    assert "The aim" in fair.read(theme=fair.folder / "chosen")


def test_a_pipe_is_not_waited_for(fair):
    os.mkfifo(fair.folder / "phrases.toml")
    assert "Win the best prize." in fair.read()


@pytest.mark.parametrize("name", ["theme/theme.toml", "phrases.toml"])
@pytest.mark.parametrize(
    ("text", "says"),
    [("#" * 300_000, "over 256 KB"), ("a = " + "[" * 50_000, "cannot be read")],
    ids=["huge", "deep"],
)
def test_a_file_past_the_limits_is_refused(fair, name, text, says):
    fair.write(name, text)
    assert says in refusal(fair).message


@pytest.mark.parametrize(
    "phrase",
    [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{{ 'a' * 10 ** 10 }}",
        "{{ 'a'|center(10000000000) }}",
        "{{ 'a'.zfill(10000000000) }}",
    ],
)
def test_a_phrase_is_no_program(fair, phrase):
    fair.write("phrases.toml", "".join(f'{key} = "{phrase}"\n' for key in built_in()))
    assert refusal(fair).code == "bad-phrase"


def test_a_typst_template_reaches_no_file_and_no_package(fair, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(fair.folder.parent))
    home = "../typst/packages/local/mine/0.1.0"
    manifest = '[package]\nname = "mine"\nversion = "0.1.0"\nentrypoint = "lib.typ"'
    fair.write(f"{home}/typst.toml", manifest)
    fair.write(f"{home}/lib.typ", "hush")
    hidden = '#eval("inc" + "lude \\"@local/mine:0.1.0\\"")'
    for line in (hidden, '#read("/prizes.csv")'):
        fair.write("theme/book.typ.j2", f"Hello\n{line}\n")
        found = refusal(fair, "aid", "pdf")
        assert (found.span.line, "cannot read a file" in found.message) == (2, True)
    # Unconfined, Typst does find the package.
    job = pdf.Job(hidden, [], None)
    assert isinstance(pdf.typesetting.typeset(job, {}), pdf.Made)


def test_a_sealed_process_cannot_even_make_a_socket():
    script = (
        "import socket; from rulespec.book.confinement import seal\n"
        "socket.socket().close(); seal()\n"
        "try: socket.socket()\n"
        "except OSError: print('refused')"
    )
    assert subprocess.check_output([sys.executable, "-c", script]) == b"refused\n"


def test_a_sealed_template_still_has_its_fonts_pictures_and_warnings(fair):
    font = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf")
    fair.write("theme/fonts/bold.ttf", font.read_bytes())
    fair.write("theme/theme.toml", '[type]\nfont = "DejaVu Sans"')
    fair.write("theme/cards.typ.j2", EXTENDS)
    Image.new("RGB", (8, 4), "red").save(data := io.BytesIO(), "png")
    fair.write("a.png", data.getvalue())
    rows = f"p1,Bear 猫,1,tip,a.png\np2,{'Long ' * 99},2,shrug,\n"
    fair.write("prizes.csv", f"id,name,points,effect,picture\n{rows}")
    printed = fair.print("cards", "pdf")
    assert b"DejaVuSans-Bold" in printed.data and b"/Image" in printed.data
    assert [found.code for found in printed.warnings] == ["missing-letter", "text-too-long"]


def test_without_limits_a_typst_template_must_be_chosen(fair, monkeypatch):
    monkeypatch.setattr(confinement, "HAS_LIMITS", False)
    theme = fair.write("theme/book.typ.j2", "Hello").parent
    assert "--theme" in refusal(fair, "aid", "pdf").fix
    assert fair.read("aid", "pdf", theme=theme) == "Hello"


LOOP = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
SLOW = pytest.mark.slow


@pytest.mark.parametrize(
    ("ending", "text", "says"),
    [
        pytest.param("md", LOOP, "takes more than", marks=SLOW),
        ("typ", "#for a in range(99999) { for b in range(99999) {} }", "takes more than"),
        ("md", "{{ 'a' * (book.copies * 10 ** 10) }}", "memory"),
        ("typ", '#("a" * 3000000000)', "memory"),
        pytest.param(
            "md",
            "{% for a in range(700) %}" + "a" * 100_000 + "{% endfor %}",
            "MB",
            marks=SLOW,
            id="large",
        ),
    ],
)
def test_a_template_without_end_is_stopped(fair, monkeypatch, ending, text, says):
    monkeypatch.setattr(pdf, "_SECONDS", 1)
    path = fair.write(f"theme/book.{ending}.j2", text)
    found = refusal(fair, "aid", "pdf" if ending == "typ" else ending)
    assert (found.code, found.span.source.path) == ("bad-template", str(path))
    assert says in found.message


def test_a_page_from_a_template_may_run_no_script_and_its_lines_can_be_traced(fair, monkeypatch):
    fair.write("theme/book.html.j2", '<script></script>{% include "built-in/book.html.j2" %}')
    monkeypatch.chdir(fair.write("jinja2.py", "raise SystemExit(1)").parent)
    page = livebook.render(rulespec.load(fair.folder), played=False)
    assert page.startswith(rendering._POLICY) and "default-src 'none'" in page
    assert "data-at=" in page
