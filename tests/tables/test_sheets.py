"""Spreadsheets as people save them give the same rows, or a message with the row and column."""

import pytest

from rulespec_compiler.diagnostics import NOWHERE, RulesError, Source, Span
from rulespec_compiler.tables import (
    Cell,
    name_of,
    name_rows,
    read_sheet,
    split_items,
    whole_number,
    yes_or_no,
)

PLAIN = "name,paw_number\nCafé,2\nTom,3\n"


@pytest.fixture
def read(tmp_path):
    def read(data):
        path = tmp_path / "cats.csv"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_sheet(path, ["id", "cat", "name", "paw_number"], NOWHERE)

    return read


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Cat,Paw Number\nHarbour,1\nShark Alley,2", ["harbour", "shark_alley"]),
        ("Cat,Paw Number\nR1,1\nshark_alley,2\n7,3", ["R1", "shark_alley", "cat_7"]),
        ("Cat,Name\nTom,Big Tom", ["Tom"]),
    ],
)
def test_a_column_named_after_the_kind_holds_ids_or_titles(read, text, names):
    assert name_rows(read(text).rows, "cat", ["paw_number"]) == names


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Кошка", "cp1251"), ("Γάτα", "cp1253"), ("くろねこ", "shift_jis"), ("小黑猫", "gbk")],
)
def test_another_code_page_is_not_taken_for_western(read, name, encoding):
    text = PLAIN.replace("Café", name)
    assert read(text).rows[0]["name"].text == name
    found = refusal(read, text.encode(encoding))
    assert (found.code, found.span.line) == ("not-text", 2)


def refusal(call, *arguments):
    with pytest.raises(RulesError) as caught:
        call(*arguments)
    (found,) = caught.value.diagnostics
    assert found.fix
    return found


@pytest.mark.parametrize(
    "data",
    [
        PLAIN,
        PLAIN.rstrip(),
        PLAIN.replace("Tom", "\x1b[32mTom\x1b[0m\0"),
        "Café list\n".encode("cp1252") + PLAIN.encode(),
        pytest.param(PLAIN + ",\n" * 1_000_000, id="a million empty rows"),
        PLAIN + "Total,5\n",
        f"```csv\n{PLAIN}```\n",
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("é", "e\u0301"),
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("cp1252"),
        "sep=;\n" + PLAIN.replace(",", ";"),
        "Cat\nDraft 3, by us, in May, again\n\n" + PLAIN,
        '"An open title\n' + PLAIN,
        ",,\n,Name, Paw Number \n,,\n,Café,2.0\n\n,Tom,3,,\n",
        "NAME;PawNumber;Notes;Notes\nCafé;2,0;a, b, c;x\nTom;3\n;;check these\n",
        'name, paw_number\n "Café" , "2"\nname,paw_number\nTom,="3"\n',
    ],
)
def test_every_way_of_saving_gives_the_same_rows(read, data):
    rows = [(row["name"].text, whole_number(row["paw_number"])) for row in read(data).rows]
    assert rows == [("Café", 2), ("Tom", 3)]


def test_a_cell_knows_its_row_and_its_line(read):
    sheet = read('Cats\r\nname,paw_number\r\n"Old\r\n""Tom""",2\r\nKit,  many\r\nShort\r\n')
    assert sheet.header.line == 2
    assert sheet.rows[0]["name"].text == 'Old\n"Tom"'
    cell = sheet.rows[1]["paw_number"]
    assert (cell.span.line, cell.span.column, cell.span.text) == (5, 7, "many")
    assert cell.where == "row 4, column `paw_number`"
    assert sheet.rows[2]["paw_number"].text == ""


def test_a_card_may_be_called_total(read):
    assert len(read(PLAIN + "Total,4\n").rows) == 3


def test_a_sheet_without_the_wanted_columns_still_shows_its_own(read):
    assert read("Title\nfoo;bar\nx;1\n").columns == ("foo", "bar")


@pytest.mark.parametrize(
    ("data", "code", "words"),
    [
        ("name,Name\na,b\n", "duplicate-column", "Columns 1 and 2 in row 1"),
        ("name,paw_number\nTom, the cat,2\n", "surplus-cell", "row 2, column 3"),
        (
            'name,paw_number\n"Tom,2\n"Kit",3\n',
            "unclosed-quote",
            "row 2, column `name`",
        ),
        ("\n,,\n", "empty-sheet", "cats.csv"),
        ("name,paw_number\n", "empty-sheet", "no rows"),
        (b"PK\x03\x04", "unreadable-sheet", "workbook"),
    ],
)
def test_a_broken_sheet_is_refused(read, data, code, words):
    found = refusal(read, data)
    assert found.code == code
    assert words in found.message


def test_a_missing_sheet_gets_the_nearest_file(read, tmp_path):
    read(PLAIN)
    at = Span(Source(str(tmp_path / "game.rules"), ""), 1, 1, 1, 1)
    assert "`cats.csv`" in refusal(read_sheet, tmp_path / "cat.csv", [], at).fix


def test_a_sheet_is_read_again_only_when_it_changes(read):
    first = read(PLAIN)
    assert read(PLAIN) is first
    assert len(read(PLAIN + "Kit,4\n").rows) == 3


def cell(text, decimal_point=False):
    return Cell(text, NOWHERE, "row 7, column `value`", decimal_point)


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "2.0": 2,
        "2,00": 2,
        "0.000": 0,
        "007": 7,
        "+4": 4,
        "\u22123": -3,
        "(5)": -5,
        "-$50": -50,
        "$1,200": 1200,
        "1\u00a0200 €": 1200,
        "1.200,00": 1200,
        "1,200.00": 1200,
        "1.200.000": 1200000,
        "1,20,000": 120000,
        "1.5E+03": 1500,
        "\u0663": 3,
    }.items(),
)
def test_numbers(text, value):
    assert whole_number(cell(text)) == value


def test_a_comma_separated_file_settles_a_thousands_comma():
    assert whole_number(cell("1,200", decimal_point=True)) == 1200


@pytest.mark.parametrize(
    ("text", "code"),
    {
        "1.200": "ambiguous-number",
        "1,000": "ambiguous-number",
        "2.5": "not-a-whole-number",
        "1 2": "not-a-number",
        "2²": "not-a-number",
        "50%": "not-a-number",
        "-": "not-a-number",
        "": "not-a-number",
        "1e99": "number-too-large",
    }.items(),
)
def test_what_is_no_whole_number_is_refused(text, code):
    found = refusal(whole_number, cell(text))
    assert found.code == code
    assert "row 7, column `value`" in found.message


def test_yes_or_no():
    assert all(yes_or_no(cell(text)) for text in ["Yes", "TRUE", "1", "1.0", "x"])
    assert not any(yes_or_no(cell(text)) for text in ["no", "FALSE", "0", ""])
    assert refusal(yes_or_no, cell("maybe")).code == "not-yes-or-no"


def test_names():
    texts = [
        "Paw Number",
        "green-0",
        "Water / Just Prowling",
        "Cat\u2019s Eye!",
        "बिल्ली 1",
    ]
    names = ["paw_number", "green_0", "water_just_prowling", "cats_eye", "बिल्ली_1"]
    assert [name_of(text) for text in texts] == names


def test_row_names(read):
    rows = read("id,name,paw_number\nR1,Hall\n2,Old Tom\n3.0,Chance\n4,Chance\n5,\n,,1\n").rows
    assert name_rows(rows, "cat", []) == ["R1", "old_tom", "cat_3", "cat_4", "cat_5", "cat_6"]


def test_lists():
    assert split_items(cell("2 pink, a;\nfee(1, 2),")) == ["2 pink", "a", "fee(1, 2)"]
