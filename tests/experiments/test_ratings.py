import csv

import pytest
from openpyxl import load_workbook

from moot.errors import FileError, InputError
from moot.experiments.report.ratings import HEADER, read_sheet, write_sheet


def row(graph, number, answer):
    columns = {"ambiguity": "lexical" if number < 2 else "syntactic", "source": f"句{number}"}
    fields = {"question": f"译; {number},\nplease", "choices": [], "gold": "ref", "columns": columns}
    return {"graph": graph, "data": "mt", "id": str(number), "answer": answer, **fields}


ROWS = [
    *(row("debate", n, answer) for n, answer in enumerate(["same", "good", "good", "skipped"])),
    *(row("vote", n, answer) for n, answer in enumerate(["same", "bad", "bad", None])),
]
MARKS = {"same": ["3", "No"], "good": [" 5/5", "0"], "bad": ["1,5", "Y"], "skipped": ["", ""]}


@pytest.fixture
def sheet(tmp_path):
    write_sheet(tmp_path / "sheet.csv", ROWS, "key")
    return tmp_path / "sheet.csv"


def lines(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))[1:]


def save(path, table, encoding="utf-8", delimiter=","):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(table)


def check(results):
    debate, vote = results
    assert (debate["name"], debate["rated"], debate["ambiguity_errors"]) == ("debate", 3, 0)
    assert (vote["rating"], vote["ambiguity_errors"]) == (2, pytest.approx(2 / 3))
    assert 1 <= debate["interval"][0] < debate["rating"] < debate["interval"][1] <= 5
    assert list(debate["splits"]) == ["ambiguity"]
    assert debate["splits"]["ambiguity"]["lexical"]["rating"] == 4


def test_the_sheet_is_blind_and_lists_an_answer_once(sheet, tmp_path):
    assert len(lines(sheet)) == 6
    assert b"debate" not in sheet.read_bytes()
    write_sheet(tmp_path / "reversed.csv", reversed(ROWS), "key")
    assert lines(tmp_path / "reversed.csv") == lines(sheet)
    write_sheet(tmp_path / "other.csv", ROWS, "other key")
    assert not {line[0] for line in lines(sheet)} & {line[0] for line in lines(tmp_path / "other.csv")}


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8", ","), ("utf-8-sig", ";"), ("utf-8", "\t")])
def test_a_sheet_sorted_and_saved_again(sheet, encoding, delimiter):
    table = sorted((line[:4] + MARKS[line[3]] for line in lines(sheet)), key=lambda line: line[3])
    save(sheet, [HEADER, *table, [""] * 6], encoding, delimiter)
    check(read_sheet(sheet, iter(ROWS), "key"))


def test_a_workbook_with_numbers_and_booleans(tmp_path):
    path = tmp_path / "sheet.xlsx"
    assert write_sheet(path, ROWS, "key") == 6
    book = load_workbook(path)
    marks = {"same": (3, "no"), "good": (5, False), "bad": (1.5, 1), "skipped": (None, None)}
    for cells in book.active.iter_rows(min_row=2):
        cells[4].value, cells[5].value = marks[cells[3].value]
    book.save(path)
    check(read_sheet(path, ROWS, "key"))


def test_an_untouched_sheet_has_no_ratings(sheet):
    assert [(r["rated"], r["rating"]) for r in read_sheet(sheet, ROWS, "key")] == [(0, None)] * 2


def test_formulas_stay_text(tmp_path):
    rows = [row("vote", 0, answer) for answer in ("=1+1\x07", "-3", "@x", "＝1")]
    write_sheet(tmp_path / "a.csv", rows, "key")
    assert {line[3] for line in lines(tmp_path / "a.csv")} == {"'=1+1\ufffd", "-3", "'@x", "'＝1"}
    write_sheet(tmp_path / "a.xlsx", rows, "key")
    assert {cell.data_type for cell in load_workbook(tmp_path / "a.xlsx").active["D"]} == {"s"}


def test_ratings_are_never_overwritten(sheet):
    before = sheet.read_bytes()
    with pytest.raises(InputError, match="exists"):
        write_sheet(sheet, ROWS[:1], "key")
    assert sheet.read_bytes() == before


def test_every_fault_is_reported_by_line(sheet):
    a, b, c, *_ = (line[0] for line in lines(sheet))
    table = [[a, "6", ""], [b, "2", "maybe"], ["r123", "2", ""], [c, "2", ""], [c, "3", ""], ["", "4", ""]]
    save(sheet, [["ID", "Rating", "Ambiguity error"], *table])
    with pytest.raises(FileError) as raised:
        read_sheet(sheet, ROWS, "key")
    assert [problem.line for problem in raised.value.problems] == [2, 3, 4, 6, 7]


@pytest.mark.parametrize("header", [["id", "stars"], ["id", "rating A", "rating B"], ["name", "rating"]])
def test_missing_or_doubled_columns(sheet, header):
    save(sheet, [header, ["1"] * len(header)])
    with pytest.raises(InputError, match="column"):
        read_sheet(sheet, ROWS, "key")
