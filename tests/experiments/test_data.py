"""Users' tables."""

import csv
import gzip
import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from moot.errors import FileError, InputError
from moot.experiments.data import DataSpec, files, read_data, table_rows
from moot.experiments.data.numbers import gold_number

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


@pytest.fixture
def read(tmp_path):
    def read(text, name="q.csv", **options):
        if text is not None:
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_data(DataSpec(source=name, **options), tmp_path, tmp_path)

    return read


def golds(data):
    return [item.gold for item in data.items]


def lines(*records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.csv", 'question,answer\nHow many?,"1,250.5"\n'),
        ("q.csv", "\ufeffMy quiz;\r\n\r\n Question ;Correct Answer\r\n;\r\nHow\u00a0many?;1.250,5\r\n"),
        ("q.csv", "```csv\nquestion,answer\nHow many?,1250.5\n```\n"),
        ("q.tsv", "PROMPT\tgold\nHow many?\t$１２５０.50\n"),
        ("q.jsonl", '\r{"Question": "How many?", "answer": 1250.5}\r\r'),
        ("q.jsonl.gz", gzip.compress(b'{"question": "How many?", "answer": "So 2 more.\\n#### 1250.5"}')),
        ("q.json", '{"source": "me", "data": [{"question": "How many?", "answer": ["1250.5"]}]}'),
    ],
    ids=range(7),
)
def test_one_question_in_many_forms(read, name, text):
    data = read(text, name)
    assert (data.name, data.kind, data.scorers) == ("q", "number", ["equivalence"])
    assert [(item.question, item.gold) for item in data.items] == [("How many?", "1250.5")]


@pytest.mark.parametrize(
    "text",
    [
        "question,A,B,C,answer\nSky?,red,blue,,b",
        "question,choice_1,choice_2,answer\nSky?,red,blue,Blue",
        'question,choices,answer\nSky?,"[""red"", ""blue""]",(B)',
        "question,options,answer\nSky?,\"['A) red', 'B) blue']\",B. blue",
        "question,choices,answer\nSky?,red|blue,2",
    ],
)
def test_choices(read, text):
    [item] = read(text).items
    assert (item.choices, item.gold) == (["red", "blue"], "B")


def test_an_index_is_not_guessed(read):
    text = "question,choices,answer\nSky?,red|blue,1\n"
    with pytest.raises(FileError, match=r"q.csv:2: .*B \(counted from 0\) or A .*--gold-as"):
        read(text)
    assert golds(read(text, gold_as="index1")) == ["A"]
    assert golds(read(text + "Blood?,red|blue,0")) == ["B", "A"]


def test_a_decimal_mark_is_not_guessed(read):
    text = "question;answer\nq;1.250\n"
    with pytest.raises(FileError, match="--decimal"):
        read(text)
    assert golds(read(text, decimal=".")) == ["1.25"]
    assert golds(read(text + "r;0,5")) == ["1250", "0.5"]


@pytest.mark.parametrize(
    ("answers", "kind", "read_as", "scorers"),
    [
        (["", ""], "auto", [None, None], []),
        (["3/4", "n/a", "(5)", "5-"], "number", ["0.75", None, "-5", "-5"], ["equivalence"]),
        (["Oslo", "None"], "short", ["Oslo", "None"], ["equivalence"]),
        ([r"$\sqrt{2}$", "3"], "math", [r"\sqrt{2}", "3"], ["equivalence"]),
        (["a b c d e f g"], "text", ["a b c d e f g"], ["chrf", "bleu"]),
    ],
)
def test_the_kind_comes_from_the_answers(read, answers, kind, read_as, scorers):
    data = read(lines(*({"question": "q", "answer": answer} for answer in answers)), "q.jsonl")
    assert (data.kind, golds(data), data.scorers) == (kind, read_as, scorers)


def test_options(read):
    text = "Frage,Wert,passage,Topic\nWhat?,4,A story.,sums\nWho?,5,,names"
    data = read(text, columns={"question": "frage", "answer": "Wert"}, instruction="Think.", limit=1)
    [item] = data.items
    assert (item.question, item.gold, item.columns) == ("Think.\n\nA story.\n\nWhat?", "4", {"Topic": "sums"})


def test_every_bad_row_is_reported_with_its_line(read):
    with pytest.raises(FileError) as caught:
        read('id,question,answer\n1,"two\nlines",1\n2,,2\n1,q,3\n4,q,Oslo\n5,q, r,5\n6,"q,6\n', kind="number")
    assert [problem.line for problem in caught.value.problems] == [4, 5, 6, 7, 8]


def test_a_long_list_of_faults_is_cut(read):
    with pytest.raises(FileError, match=r"q.jsonl:21: and 80 more") as caught:
        read("{oops\n" * 100, "q.jsonl")
    assert len(caught.value.problems) == 21


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("q.csv", "", "is empty"),
        ("q.csv", "question,answer", "no questions"),
        ("q.csv", "a1,b1\n1,2", "--column"),
        ("q.csv", "question,anwser\nq,1", "answer=anwser"),
        ("q.csv", "question,answer,Answer\nq,1,2", "two columns"),
        ("q.csv", "question,picks,answer\nq,x|y,A", "no choices"),
        ("q.csv", "question\ncafé".encode("cp1252"), "q.csv:2: .*UTF-8"),
        ("q.json", '[\n{"question": "q"},\n7]', "q.json:3: expected an object"),
        ("q.json", "[" * 5000, "not valid JSON"),
        ("q.jsonl", '{"question": "\\ud800"}', "UTF-8"),
        ("q.jsonl.gz", "plain", "gzip"),
        ("q.xlsx", "plain", "workbook"),
        ("q.doc", "plain", "Save it as"),
        ("gsm8", None, "Did you mean 'gsm8k'"),
    ],
    ids=range(14),
)
def test_messages(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


def test_limits(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="limit of 2 rows"):
        read("question\na\nb\nc")
    monkeypatch.setattr(files, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="more than the limit"):
        read(gzip.compress(b"question\n" + b"a" * 5000), "q.csv.gz")


def test_workbooks(read, tmp_path):
    book = Workbook()
    for row in (["Quiz"], [], ["Question", "Answer"], ["Share?", 0.125], ["Sum?", 0.1 + 0.2]):
        book.active.append(row)
    book.active["B4"].number_format = "0.0%"
    other = book.create_sheet("Draft")
    other.append(["question", "answer"])
    other.append(["Sum?", "=1+1"])
    book.save(tmp_path / "q.xlsx")
    assert golds(read(None, "q.xlsx", sheet="sheet")) == ["12.5", "0.3"]
    with pytest.raises(InputError, match="--sheet"):
        read(None, "q.xlsx")
    with pytest.raises(FileError, match=":2: the formula"):
        read(None, "q.xlsx", sheet="Draft")


@quick
@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_numbers_survive_their_separators(value, marks):
    written = f"{value:,f}".translate(str.maketrans(",.", marks))
    assert Decimal(gold_number(written, marks[1])) == value


@quick
@given(
    st.lists(st.text('ab ,;|"\t\n]{é', min_size=1).map(lambda text: f"x{text}x"), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from([None, 2]),
)
def test_cells_survive_csv_and_json(tmp_path_factory, texts, separator, indent):
    folder = tmp_path_factory.getbasetemp()
    records = [{"id": str(n), "note": text} for n, text in enumerate(texts)]
    with (folder / "cells.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([["ID", "Note"], *(r.values() for r in records)])
    (folder / "cells.json").write_text(json.dumps({"about": {"rows": 1}, "rows": records}, indent=indent))
    for name in ("cells.csv", "cells.json"):
        assert [row.cells for row in table_rows(folder / name, ["id", "note"])] == records
