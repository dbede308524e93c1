import gzip
import json
import subprocess
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path
from zipfile import ZipFile

import pyarrow
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from pyarrow import parquet

from moot.errors import InputError
from moot.experiments.data import files, rows, table_rows
from moot.spec import load_spec
from moot.spec.tasks import make_task
from moot.workspace import Document, Workspace
from moot.workspace.validation import MAX_PROBLEMS

seeded = settings(
    derandomize=True, deadline=None, database=None, max_examples=200, suppress_health_check=list(HealthCheck)
)

YAML_PIECES = ["a: ", "- ", "? ", "<<: ", "&a ", "*a", "!!bool ", "!!int ", "!!set ", "!!omap ", "!!binary "]
YAML_PIECES += ["!!timestamp ", "2020-13-01", "0x", '"\\ud800"', '"\\Uffffffff"', "%YAML 1.3\n---\n", "\n  "]
YAML_PIECES += [*"[]{},\n 1a|'"]


@seeded
@given(st.lists(st.sampled_from(YAML_PIECES), max_size=8).map("".join))
def test_any_yaml_is_plain_data_or_refused_with_its_line(text):
    try:
        data = Document(f"a: {text}", "f").data
    except InputError as error:
        assert error.problems[0].line >= 1
    else:
        assert json.loads(json.dumps(data, ensure_ascii=False).encode()) == data


def doubling(first, each):
    return f"a0: &a0 {first}\n" + "".join(f"a{n + 1}: &a{n + 1} {each.format(f'*a{n}')}\n" for n in range(50))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (doubling("{x: 1}", "{{<<: [{0}, {0}]}}"), "20,000 values"),
        (doubling("[x]", "[{0}, {0}]") + "? *a50\n: 1", "20,000 values"),
        ("a: &a [*a]", "20,000 values"),
        (f"a: &a {'x' * 10_000}\nb: [{'*a,' * 101}]", "1,000,000 characters"),
        ("a: 0x" + "f" * 5000, "100 digits"),
        ("a: !!bool maybe", "not valid YAML"),
        ('a: "\\ud800"', "half of a character"),
        ("#" * 300_000, "256 KB"),
    ],
    ids=range(8),
)
def test_yaml_past_a_limit(text, message):
    with pytest.raises(InputError, match=message):
        Document(text, "f")


def test_aliases_merges_and_escaped_emoji_within_the_limits():
    text = 'a: &a {x: "\\ud83d\\ude00"}\nb: {<<: *a, y: *a}'
    assert Document(text, "f").data["b"] == {"x": "😀", "y": {"x": "😀"}}


def chain(length, **node):
    nodes = {f"n{n}": {**node, "next": f"n{n + 1}" if n + 1 < length else "end"} for n in range(length)}
    return json.dumps({"nodes": nodes})


def test_inner_nodes_are_counted_exactly(write):
    write("graphs/inner.yaml", chain(199, kind="generate"))
    write("graphs/g.yaml", chain(5, kind="graph", graph="inner"))
    assert len(load_spec("g", Workspace()).layout) == 1000
    write("graphs/inner.yaml", chain(200, kind="generate"))
    with pytest.raises(InputError, match="1,000 nodes"):
        load_spec("g", Workspace())


def test_parameters_cannot_multiply_through_inner_graphs(write):
    for n in range(6):
        node = {"kind": "graph", "graph": f"g{n + 1}", "params": {"p": ["$p"] * 50}}
        write(f"graphs/g{n}.yaml", json.dumps({"params": {"p": 1}, "nodes": {"a": node}}))
    with pytest.raises(InputError, match=r"g2\.yaml:1: .*parameters add more than 20,000 values"):
        load_spec("g0", Workspace())


def test_a_check_stops_when_it_has_enough_faults(write):
    write("g.yaml", chain(20, kind="vote", reads=[f"x{n}" for n in range(20)]))
    with pytest.raises(InputError) as refusal:
        load_spec("g.yaml", Workspace())
    assert len(refusal.value.problems) == MAX_PROBLEMS


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("debate:personas=" + "a," * 201, "200 names"),
        ("debate:" + " " * 5000 + "x", "4096 characters"),
        ("a" * 1000 + ".yaml", "no file"),
        ("~nobody-here/g.yaml", "no file"),
        ("a\0.yaml", "no file"),
    ],
    ids=range(5),
)
def test_a_reference_past_a_limit(reference, message):
    with pytest.raises(InputError, match=message):
        load_spec(reference, Workspace())


@pytest.mark.parametrize(
    "more", [{"choices": ["a", "b" * 1_000_000]}, {"tests": "#" * 1_000_000}], ids=range(2)
)
def test_choices_and_tests_count_towards_the_question(more):
    with pytest.raises(InputError, match="1,000,000 characters"):
        make_task({"question": "Q?", **more})


def workbook(path, *, more="", questions=("Why?",)):
    book = Workbook()
    for text in ("question", *questions):
        book.active.append([text])
    book.save("plain.xlsx")
    with ZipFile("plain.xlsx") as source, ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"</sheetData>", f"{more}</sheetData>".encode()))


def parquet_file(path, column, **options):
    parquet.write_table(pyarrow.table({"question": column}), path, **options)


LONG = "a" * 2000
DELTAS = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
SPARSE = "".join(f'{{"k{n}": 1}}\n' for n in range(101))
TABLES = [
    ("t.csv.gz", lambda p: p.write_bytes(gzip.compress(b"question\n" + b"\n" * 20_000)), "cells"),
    ("t.json", lambda p: p.write_text("[" + "{}," * 6000 + "{}]"), "cells"),
    ("t.jsonl", lambda p: p.write_text(SPARSE), "cells"),
    ("t.xlsx", lambda p: workbook(p, more='<row r="2000000000"><c><v>1</v></c></row>'), "cells"),
    ("t.xlsx", lambda p: workbook(p, more='<row r="3"><c r="XFD3"><v>1</v></c></row>'), "cells"),
    ("t.xlsx", lambda p: workbook(p, more="<x/>" * 11_000), "cells"),
    ("t.xlsx", lambda p: workbook(p, questions=[LONG] * 100), "MB"),
    ("t.parquet", lambda p: parquet_file(p, [LONG] * 100), "MB"),
    ("t.parquet", lambda p: parquet_file(p, [{"a": [LONG] * 100}]), "MB"),
    ("t.parquet", lambda p: parquet_file(p, [LONG] * 100, **DELTAS), "MB"),
    ("t.parquet", lambda p: parquet_file(p, [[None] * 11_000]), "cells"),
]


@pytest.mark.parametrize(("name", "make", "unit"), TABLES, ids=range(len(TABLES)))
def test_a_small_table_that_unpacks_past_a_limit(monkeypatch, name, make, unit):
    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
    monkeypatch.setattr(files, "MAX_CELLS", 10_000)
    make(path := Path(name))
    with pytest.raises(InputError, match=rf"limit of [\d,]+ {unit}"):
        table_rows(path, ["question"])


def test_reading_stops_at_too_many_bad_rows(monkeypatch, write):
    monkeypatch.setattr(rows, "MAX_ROWS", 30)
    with pytest.raises(InputError, match="and 11 more"):
        table_rows(write("t.jsonl", "x\n" * 1000), ["question"])


@pytest.mark.parametrize(
    "column",
    [
        pyarrow.array(["a", None]).dictionary_encode(),
        pyarrow.array([1, 2]).dictionary_encode(),
        pyarrow.array([[("k", "v")], None], pyarrow.map_(pyarrow.string(), pyarrow.string())),
        pyarrow.array([["a", "b"]], pyarrow.list_(pyarrow.string(), 2)),
        pyarrow.array([["a"], None], pyarrow.large_list(pyarrow.large_string())),
        pyarrow.array(["a"], pyarrow.string_view()),
        pyarrow.array(["{}"], pyarrow.json_()),
        pyarrow.array([{"a": date(2020, 1, 1), "b": Decimal("1.5"), "c": b"x", "d": None}]),
    ],
    ids=lambda column: str(column.type)[:20],
)
def test_measuring_takes_any_parquet_column(column):
    parquet_file(path := Path("t.parquet"), column)
    assert [row.cells["question"] for row in table_rows(path, ["question"])] == column.to_pylist()


def test_no_damaged_byte_in_a_parquet_footer_ends_the_process():
    parquet_file(path := Path("t.parquet"), ["a", "b"], store_schema=False)
    sound, refused = path.read_bytes(), 0
    for at in range(len(sound)):
        path.write_bytes(sound[:at] + b"\0" + sound[at + 1 :])
        try:
            table_rows(path, ["question"])
        except InputError:
            refused += 1
    assert refused > 50


CAPPED = """
import resource, sys
from moot.errors import InputError
from moot.spec import load_spec
from moot.workspace import Workspace

resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for graph in sys.argv[1:]:
    try:
        load_spec(graph, Workspace()).prompts.render(graph, {})
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on address space.")
def test_bombs_are_refused_under_a_cap_on_memory_and_time(write):
    for name, source in {"power": "{{ 9 ** (9 ** 9) }}", "repeat": "{{ 'a' * 10 ** 11 }}"}.items():
        write(f"prompts/{name}.md", source)
        write(f"graphs/{name}.yaml", chain(1, kind="generate", prompt=name))
    Path("graphs/endless.yaml").symlink_to("/dev/zero")
    command = [sys.executable, "-c", CAPPED, "power", "repeat", "endless"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    for line, cause in zip(said, ["100 digits", "2,000,000 characters", "256 KB"], strict=True):
        assert cause in line
