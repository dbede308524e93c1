"""How reading scales with a hostile reply's length, and what refusing an input past a limit costs.

Usage: python benchmarks/limits.py (Linux only)
"""

import asyncio
import gzip
import json
import os
import re
import resource
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from moot.answers import answer_type, ends_with_answer, equivalent, extract
from moot.answers.lists import list_items
from moot.answers.structured import Json
from moot.answers.verdicts import read_rating, read_severity
from moot.core.task import Kind
from moot.core.thinking import visible
from moot.errors import InputError
from moot.experiments.data import DataSpec, read_data
from moot.experiments.data.items import Item
from moot.experiments.scorers import diversity, make_scorer
from moot.experiments.scoring.extractors import get_extractor
from moot.nodes.judge_view import JudgeView
from moot.spec import load_spec
from moot.spec.tasks import make_task
from moot.tools.base import ToolInput
from moot.tools.filter import FilterTool
from moot.voting import Ballot
from moot.workspace import Document, Workspace

SMALL, LARGE = 100_000, 1_000_000
MEMORY_CAP = 2**30

Shape = tuple[str, str, str]  # a start, a piece that is repeated, and an end
Reader = Callable[[str], object]

PROSE: list[Shape] = [
    ("", "the answer is ", ""),
    ("", "\\boxed{", "7}"),
    ("Answer: ", "1 111", "."),
    ("So it is", " ", "7"),
    ("Answer: ", "\u0301\u0316", "."),
    ("", "Answer: x 1" + "A " * 470 + "\n", ""),
]
TAGS: list[Shape] = [("", "<think></think>", "So.\nAnswer: 7\n"), ("Answer: 7", " ", "\n")]
CODE: list[Shape] = [("", "```\n", ""), ("", " ", "x"), ("```\n", "def f():\n", "```"), ("", ": ~~~", "`")]
JSON: list[Shape] = [
    ("", "{", ""),
    ('{"answer": ', "[", "}"),
    ("", "{" + '"a"{' * 280 + "}" * 281, ""),
    ("", "{" + "²" * 19_000 + "}", ""),
    ('{"answer": "', "\\ud800", '"}'),
]
LINES: list[Shape] = [("", "severity ", "minor"), ("", "- a\n\n", ""), ("Answer: 1", ",000", "!")]
SECRETS: list[Shape] = [("", "4111 ", ""), ("", "password=", ""), ("", "a.", "@"), ("", "eyJaaaaaaaa.", "")]
WORDS: list[Shape] = [("", "the cats, ", ""), ("", "y", "ing")]


def readers() -> Iterator[tuple[str, Reader, list[Shape]]]:
    unused: Any = None
    kinds: list[Kind] = ["number", "math", "short", "auto"]
    for kind in kinds:
        yield f"extract {kind}", partial(extract, kind=kind), PROSE
    yield "extract choice", partial(extract, choices=["red", "blue"]), PROSE
    yield "extract code", partial(extract, kind="code"), CODE
    yield "visible", visible, TAGS
    yield "ends_with_answer", ends_with_answer, TAGS
    yield "equivalent number", partial(equivalent, b="7", kind="number"), PROSE[2:5]
    yield "equivalent code", partial(equivalent, b="x = 7", kind="code"), CODE
    turns: Any = [{"step": 0, "seat": 0, "agent": "solver 1", "text": "Hm.", "answer": "7"}]
    view = JudgeView(turns, answer_type("short"), [], blind=True, reverse=False)
    yield "verdict", partial(view.read, may_defer=False), JSON
    yield "blind judge", lambda text: view.mask({"agent": "", "text": text}), [("", "solver 1 ", "")]
    yield "rating", read_rating, JSON
    yield "structured", Json({}).read, JSON
    yield "severity", read_severity, LINES
    yield "list", list_items, LINES
    for name in ("strict", "last"):
        yield f"extractor {name}", lambda text, n=name: get_extractor(n)(text, "number", [], False), LINES
    screen = FilterTool.model_construct(banned=("a b",))
    yield "filter", lambda text: asyncio.run(screen.run(ToolInput(text, None), unused)), SECRETS
    yield (
        "text vote",
        lambda text: answer_type("text").combine([*map(Ballot, [text, f"{text} a", "b"])], ""),
        WORDS,
    )
    yield "diversity", lambda text: diversity([text, "the cat"]), WORDS
    item = Item(id="1", question="Q", gold="the cat sat " * 100)
    for name in ("rouge-l", "rouge-2", "bleu", "chrf"):
        scorer = make_scorer(name, "text", unused)
        yield name, lambda text, s=scorer: asyncio.run(s.score(item, text)), WORDS


_fresh = count()


def reading_time(read: Reader, shape: Shape, size: int) -> float:
    """The mean over enough readings for the clock. No text comes twice, so that no cache helps."""
    start, piece, end = shape
    spent, readings = 0.0, 0
    while spent < 0.03:
        text = f"{next(_fresh)}\n{start}{piece * (size // len(piece))}{end}"
        began = time.process_time()
        read(text)
        spent, readings = spent + time.process_time() - began, readings + 1
    return spent / readings


def report_reading() -> None:
    rows = []
    for name, read, shapes in readers():
        read("{'warm': up}")
        for shape in shapes:
            small, large = (reading_time(read, shape, size) for size in (SMALL, LARGE))
            rows.append((large / small, large, name, ascii(shape[1])[:30]))
    ratios = sorted(row[0] for row in rows)
    print(f"CPU at 1 MB and its ratio to 100 KB, {len(rows)} cases: median {ratios[len(rows) // 2]:.1f}x")
    for title, column in (("Worst ratios", 0), ("Worst times", 1)):
        print(title)
        for ratio, seconds, name, piece in sorted(rows, key=lambda row: -row[column])[:5]:
            print(f"  {name:<20} {piece:<32} {ratio:5.1f}x {seconds:6.3f} s")


def graph(**nodes: dict[str, Any]) -> str:
    return json.dumps({"nodes": nodes})


def chain(length: int, **node: Any) -> dict[str, dict[str, Any]]:
    return {f"n{n}": {**node, "next": f"n{n + 1}" if n + 1 < length else "end"} for n in range(length)}


def doubling(first: str, each: str) -> str:
    return f"a0: &a0 {first}\n" + "".join(f"a{n + 1}: &a{n + 1} {each.format(f'*a{n}')}\n" for n in range(50))


def workbook(path: Path, rows: str, times: int = 1) -> None:
    from openpyxl import Workbook

    book = Workbook()
    book.active.append(["question"])
    book.active.append(["Why?"])
    book.save(plain := path.with_suffix(".plain"))
    with ZipFile(plain) as source, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            more = (rows * times + "</sheetData>").encode()
            target.writestr(name, source.read(name).replace(b"</sheetData>", more))


def parquet_file(path: Path, text: str, rows: int) -> None:
    from pyarrow import DictionaryArray, parquet, table

    column = DictionaryArray.from_arrays([0] * rows, [text])
    parquet.write_table(
        table({"question": column}), path, store_schema=False, dictionary_pagesize_limit=2**21
    )


def write_inputs(root: Path) -> None:
    """A file's name says what is wrong with it. Each `valid` is the measure for those with its suffix."""
    loop = {"kind": "repeat", "times": 100}
    uses = {"kind": "generate", "vars": {"a": ["$p"] * 5000}}
    texts = {
        "graphs/valid.yaml": graph(a={"kind": "generate"}),
        "graphs/file-size.yaml": "#" * 50_000_000,
        "graphs/yaml-nesting.yaml": "a: " + "[" * 200_000,
        "graphs/yaml-values.yaml": "a: [" + "1," * 120_000 + "]",
        "graphs/yaml-aliases.yaml": doubling("[x]", "[{0}, {0}]"),
        "graphs/yaml-merges.yaml": doubling("{x: 1}", "{{<<: [{0}, {0}]}}"),
        "graphs/yaml-aliased-text.yaml": f"a: &a {'x' * 150_000}\nb: [{'*a,' * 15_000}]",
        "graphs/parameters.yaml": json.dumps({"params": {"p": [1] * 5000}, "nodes": {"a": uses}}),
        "graphs/nodes.yaml": graph(**chain(201, kind="generate")),
        "graphs/agents.yaml": graph(a={"kind": "generate", "count": 10**9}),
        "graphs/rounds.yaml": graph(a={"kind": "repeat", "times": 10**9}),
        "graphs/nested-loops.yaml": graph(
            open={"kind": "generate", "next": "a"},
            a={**loop, "next": {"again": "b"}},
            b={**loop, "next": {"again": "c", "done": "a"}},
            c={**loop, "next": {"again": "c", "done": "b"}},
        ),
        "graphs/inner-depth.yaml": graph(a={"kind": "graph", "graph": "inner/deep0"}),
        "graphs/inner-fan-out.yaml": graph(**chain(200, kind="graph", graph="inner/wide0")),
        "prompts/valid.md": "{{ question }}",
        "prompts/template-power.md": "{{ 9 ** (9 ** 9) }}",
        "prompts/template-repeat.md": "{{ 'a' * 10 ** 11 }}",
        "prompts/template-loops.md": "{% for a in range(99999) %}" * 3 + "{% endfor %}" * 3,
        "prompts/template-doubling.md": "{% set a = 'a' %}" + "{% set a = a ~ a %}" * 50,
        "experiments/valid.yml": "{data: arithmetics, graphs: vote}",
        "experiments/grid.yml": json.dumps(
            {"data": "arithmetics", "graphs": {"graph": "vote", "grid": {k: [*range(99)] for k in "abcdef"}}}
        ),
        "questions/valid.question": "Why?",
        "questions/question-length.question": "x" * 1_000_001,
    }
    for n in range(20):
        texts[f"graphs/inner/deep{n}.yaml"] = graph(a={"kind": "graph", "graph": f"inner/deep{n + 1}"})
    for n in range(4):
        texts[f"graphs/inner/wide{n}.yaml"] = graph(**chain(200, kind="graph", graph=f"inner/wide{n + 1}"))
    texts["graphs/inner/wide4.yaml"] = texts["graphs/valid.yaml"]
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (data := root / "data").mkdir()
    # Gzip members can be joined, so a gigabyte need not be made to be packed.
    for name, head, piece, times in [
        ("valid.csv", b"question\n", b"Why?\n", 1),
        ("gzip-size.csv", b"question\n", b"a" * 2**20, 1000),
        ("gzip-cells.json", b"[", b"{}," * 2**18, 100),
        ("rows.csv", b"question\n", b"Why?\n" * 100_000, 20),
    ]:
        (data / f"{name}.gz").write_bytes(gzip.compress(head) + gzip.compress(piece) * times)
    workbook(data / "valid.xlsx", "")
    workbook(data / "xlsx-size.xlsx", " ", 101 * 2**20)
    workbook(data / "xlsx-cells.xlsx", "<row>" + "<c/>" * 20_000_000 + "</row>")
    workbook(data / "xlsx-far-row.xlsx", '<row r="2000000000"><c><v>1</v></c></row>')
    parquet_file(data / "valid.parquet", "Why?", 1)
    parquet_file(data / "parquet-repeats.parquet", "a" * 900_000, 100_000)


def load(path: Path) -> None:
    root = path.parents[1]
    match path.parent.name:
        case "graphs":
            load_spec(path.stem, Workspace(root))
        case "prompts":
            spec = load_spec("single", Workspace(root).with_prompts({"solve": path.stem}))
            spec.prompts.render("solve", {"question": "Why?"})
        case "experiments":
            from moot.experiments.file import ExperimentFile
            from moot.experiments.plan import make_plan

            make_plan("", Document.read(path).validate(ExperimentFile), Workspace(root), root, None)
        case "questions":
            make_task(path.read_text())
        case _:
            read_data(DataSpec(source=str(path)), root, root)


def capped_load(path: Path) -> tuple[float, int, str]:
    """The process's CPU seconds and peak kilobytes, and the refusal."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    refusal = ""
    try:
        load(path)
    except InputError as error:
        refusal = str(error)
    # getrusage would report the parent's peak too.
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return time.process_time(), int(peak), refusal


def report_refusals() -> bool:
    # Both would reserve address space that they never use.
    os.environ.update(ARROW_DEFAULT_MEMORY_POOL="system", OPENBLAS_NUM_THREADS="1")
    print(
        f"Refusals under a cap of {MEMORY_CAP // 2**20} MB, beside a process that loads a small valid input"
    )
    with (
        TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        write_inputs(Path(folder))
        paths = sorted(path for path in Path(folder).glob("*/*.*") if path.suffix != ".plain")
        results = {path: pool.submit(capped_load, path).result() for path in paths}
    valid = {path.suffix: result for path, result in results.items() if path.name.startswith("valid")}
    past = {path: result for path, result in results.items() if not path.name.startswith("valid")}
    for path, (seconds, peak, refusal) in past.items():
        usual_seconds, usual_peak, _ = valid[path.suffix]
        print(
            f"  {path.name.partition('.')[0]:<20} CPU {seconds / usual_seconds:4.1f}x {seconds:5.2f} s   "
            f"memory {peak / usual_peak:4.2f}x {peak // 1024:4} MB   {'refused' if refusal else 'ACCEPTED'}"
        )
    return all(refusal for *_, refusal in past.values()) and not any(
        refusal for *_, refusal in valid.values()
    )


if __name__ == "__main__":
    refused = report_refusals()
    report_reading()
    raise SystemExit(0 if refused else 1)
