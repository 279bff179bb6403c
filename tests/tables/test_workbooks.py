"""Card data from .xlsx workbooks."""

import csv
import datetime
import io
import re
import shutil
import zipfile

import openpyxl
import pytest
from openpyxl.xml.constants import REL_NS

import rulespec
from rulespec import catalog, saves
from rulespec_compiler.diagnostics import RulesError, Source, Span
from rulespec_compiler.tables import read_sheet, whole_number, yes_or_no

SHEET = "xl/worksheets/sheet1.xml"
HEADER = ["Name", "Paw Number"]


def write(path, merges=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cells in merges:
        book.worksheets[0].merge_cells(cells)
    book.save(path)
    return path


def edit(path, part, old, new):
    """Changes a workbook as openpyxl cannot."""
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as before:
        assert re.search(old, before.read(part).decode())
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as after:
            for name in before.namelist():
                text = before.read(name).decode()
                after.writestr(name, re.sub(old, lambda _: new, text) if name == part else text)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "cats.xlsx"


def rows(path, tab=""):
    at = Span(Source(str(path.with_name("game.rules")), ""), 1, 1, 1, 1)
    return read_sheet(path.with_name(path.name + tab), ["name", "paw_number"], at).rows


def texts(path, tab=""):
    return [[cell.text for cell in row.values()] for row in rows(path, tab)]


def refusal(path, tab=""):
    with pytest.raises(RulesError) as caught:
        [whole_number(row["paw_number"]) for row in rows(path, tab)]
    return caught.value.diagnostics[0]


def test_numbers_truths_and_text(file):
    values = [2.0, 0.1 * 3 * 10, -4, 1e15, "$1,200"]
    write(file, Cats=[[*HEADER, "Shy"], *(["a\nb | c", v, v == 2] for v in values)])
    assert [whole_number(row["paw_number"]) for row in rows(file)] == [2, 3, -4, 10**15, 1200]
    assert [yes_or_no(row["shy"]) for row in rows(file)] == [True, *[False] * 4]
    assert rows(file)[0]["name"].text == "a\nb | c"


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (1.234, "not a whole number"),
        ("1,200", "could be 1.2 or 1200"),
        (datetime.date(2024, 1, 2), "date"),
        (datetime.time(3, 4), "date"),
        ("=1+2", "no saved value"),
        ("#DIV/0!", "holds an error"),
    ],
)
def test_a_bad_cell_is_named_by_sheet_row_and_column(file, value, words):
    found = refusal(write(file, Cats=[["Title"], [], HEADER, ["a\nb", 1], ["Tom", value]]))
    assert words in found.message and "sheet `Cats`, row 5, column `paw_number`" in found.message
    assert found.span.line == 5 and found.span.source.path == f"{file}#Cats"
    assert found.span.source.line(5) == f"Tom | {found.span.text}"


def test_unused_columns_and_a_total_may_hold_anything(file):
    day = datetime.date(2024, 1, 2)
    write(file, Cats=[[*HEADER, "Edited"], ["Tom", 2, day, "=A1"], ["Total", 2, "=C2"]])
    assert texts(file) == [["Tom", "2", "2024-01-02"]]


def test_a_formula_gives_its_saved_value(file):
    write(file, Cats=[HEADER, ["Tom", "=1+2"]])
    edit(file, SHEET, r"<v ?/>|<v></v>", "<v>3</v>")
    assert texts(file) == [["Tom", "3"]]
    edit(file, SHEET, "<v>3</v>", "<v>0</v>")
    assert "no saved value" in refusal(file).message
    edit(file, "xl/workbook.xml", 'fullCalcOnLoad="1"', "")
    assert texts(file) == [["Tom", "0"]]
    edit(file, SHEET, '<c r="B2"><f>1.2</f><v>0</v>', '<c r="B2" t="str"><f>""</f><v></v>')
    assert texts(file) == [["Tom", ""]]


def test_merged_titles_are_skipped_and_merged_values_repeat(file):
    table = [["Name"], HEADER, ["Tom", 5], ["Kit"], [], ["Rare cats"], ["Max", 1]]
    write(file, ["A1:B1", "B3:B5", "A6:B6"], Cats=table)
    assert texts(file) == [["Tom", "5"], ["Kit", "5"], ["Max", "1"]]
    write(file, ["A2:B2"], Cats=[[*HEADER, "Note"], ["Tom", None, "x"]])
    assert "merged" in refusal(file).message


def test_which_sheet(file):
    write(file, Notes=[["Ask the printer"]], Cats=[HEADER, ["Tom", 1]])
    assert texts(file) == [["Tom", "1"]]
    write(file, **{"Cats": [HEADER, ["Tom", 1]], "Old #2": [HEADER, ["Kit", 2]], "Blank": []})
    assert texts(file, "#old #2") == [["Kit", "2"]]
    assert (refusal(file).code, refusal(file).fix) == (
        "which-sheet",
        'Name it, as in `"cats.xlsx#Cats"`.',
    )
    assert refusal(file, "#Cast").fix == "Did you mean `Cats`?"
    assert refusal(file, "#Blank").code == "empty-sheet"
    assert refusal(file.with_name("cat.xlsx"), "#Cats").fix == "Did you mean `cats.xlsx`?"


@pytest.mark.parametrize(
    ("part", "old", "new", "code"),
    [
        (SHEET, "</sheetData>", " " * 9_000_000 + "</sheetData>", "sheet-too-large"),
        (SHEET, 'r="B2"', 'r="B1048576"', "sheet-too-large"),
        (SHEET, 'r="B2"', 'r="XFD100"', "sheet-too-large"),
        (
            "xl/workbook.xml",
            "</sheets>",
            f'<sheet name="x" sheetId="2" r:id="rId1" xmlns:r="{REL_NS}"/></sheets>',
            "unreadable-sheet",
        ),
        (SHEET, "<worksheet", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet', "unreadable-sheet"),
        (SHEET, "</sheetData>", f"<row>{'<c/>' * 600_000}</row></sheetData>", "sheet-too-large"),
        ("xl/styles.xml", "</cellXfs>", "<xf/>" * 100_000 + "</cellXfs>", "sheet-too-large"),
        (SHEET, "</sheetData>", "", "unreadable-sheet"),
        (SHEET, "<v>1</v>", "<v>one</v>", "unreadable-sheet"),
        (SHEET, "<v>1</v>", "<v>1e999</v>", "not-a-number"),
    ],
    ids=lambda value: value[:20],
)
def test_a_huge_or_damaged_workbook_is_refused(file, part, old, new, code):
    edit(write(file, Cats=[HEADER, ["Tom", 1]]), part, old, new)
    assert refusal(file).code == code


def test_a_damaged_style_prints_nothing(file, capsys):
    write(file, Cats=[HEADER, ["Tom", 1]])
    edit(file, "xl/styles.xml", 'Normal" xfId="0', 'Normal" xfId="7')
    assert refusal(file).code == "unreadable-sheet"
    assert capsys.readouterr().out == ""


def test_a_vast_merged_range_costs_nothing(file):
    merge = '</sheetData><mergeCells><mergeCell ref="C2:XFD1048576"/></mergeCells>'
    edit(write(file, Cats=[HEADER, ["Tom", 1, "note"]]), SHEET, "</sheetData>", merge)
    assert texts(file) == [["Tom", "1"]]


@pytest.mark.parametrize("data", [b"", b"name,paw_number\nTom,1", b"\xd0\xcf\x11\xe0", b"PK\3\4"])
def test_another_kind_of_file_is_refused(file, data):
    file.write_bytes(data)
    assert refusal(file).code == "unreadable-sheet"


def table_of(path):
    lines = csv.reader(path.read_text().splitlines())
    return [[float(c) if re.fullmatch(r"-?\d+", c) else c or None for c in row] for row in lines]


@pytest.fixture
def folder(tmp_path):
    """Cat Between Us, with both its tables in one workbook."""
    home = shutil.copytree(catalog.FOLDER / "cat-between-us", tmp_path / "game")
    tables = {path.stem: table_of(path) for path in home.glob("*.csv")}
    write(home / "data.xlsx", **tables)
    rules = home / "game.rules"
    rules.write_text(re.sub(r'"(\w+)\.csv"', r'"data.xlsx#\1"', rules.read_text()))
    for name in tables:
        (home / f"{name}.csv").unlink()
    return home


def story(game):
    state = game.start(seed=3)
    while not state.is_over:
        state.apply(state.moves()[-1])
    return state.log(0)


def test_a_game_plays_the_same_from_a_workbook(folder):
    assert story(rulespec.load(folder)) == story(rulespec.load("cat-between-us"))


def test_the_hash_of_the_sources_follows_values_and_not_looks(folder):
    def fingerprint(change):
        book = openpyxl.load_workbook(folder / "data.xlsx")
        change(book["deal"])
        book.save(folder / "data.xlsx")
        return saves.fingerprint(rulespec.load(folder))

    first = fingerprint(lambda sheet: None)
    assert fingerprint(lambda sheet: setattr(sheet["B2"], "number_format", "0.00")) == first
    assert fingerprint(lambda sheet: setattr(sheet["B2"], "value", sheet["B2"].value - 1)) != first


def variant(folder, *changes):
    lines = "".join(f"  {change}\n" for change in changes)
    (folder / "more.rules").write_text(f'variant "More" of "game.rules":\n{lines}')
    return rulespec.load(folder, variants=["more"])


def test_a_variant_adds_a_sheet_and_removes_a_row(folder):
    header, first, *_ = table_of(catalog.FOLDER / "cat-between-us/lures.csv")
    write(folder / "more.xlsx", A=[header, ["x1", *first[1:]]], B=[header, ["x2", *first[1:]]])
    changes = 'add "more.xlsx#A" to Lure', 'add "more.xlsx#B" to Lure', "remove x1"
    names = {thing.name for thing in variant(folder, *changes).rules.world.things}
    assert names & {"x1", "x2"} == {"x2"}


@pytest.mark.parametrize("name", ["../out.xlsx", "../out.xlsx#A", "link.xlsx#A", "link.xlsx"])
def test_a_workbook_outside_the_folder_is_not_read(folder, name):
    (folder / "link.xlsx").symlink_to(write(folder.parent / "out.xlsx", A=[["id"], ["secret"]]))
    with pytest.raises(RulesError) as caught:
        variant(folder, f'add "{name}" to Lure', "remove secre")
    assert "outside-folder" in {found.code for found in caught.value.diagnostics}
    assert "secret" not in str(caught.value).replace("test_a_workbook", "")
