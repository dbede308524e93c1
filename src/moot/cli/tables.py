"""An experiment on the terminal: its progress, its estimate and its verdicts."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bar
from rich.table import Table
from rich.text import Text

from moot.cli.terminal import call_range, count, printable
from moot.experiments.summary import GraphSummary, Summary

if TYPE_CHECKING:
    from moot.experiments.estimate import Estimate
    from moot.experiments.runner import Progress

_SECONDS_BETWEEN_LOG_LINES = 30


def print_table(headers: list[str], rows: Iterable[list[str]], title: str = "") -> None:
    table = Table(
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
        show_edge=False,
        title=Text(printable(title), "bold"),
        title_justify="left",
    )
    for header in headers:
        table.add_column(header, justify="left" if header == headers[0] else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(table)


def _spend(calls: int, tokens: int | None, money: float | None) -> str:
    parts = [
        count(calls, "call"),
        "" if tokens is None else count(tokens, "token"),
        f"${money:,.2f}" if money else "",
    ]
    return ", ".join(filter(None, parts))


@contextmanager
def watching(progress: "Progress") -> Iterator[None]:
    console, ended = Console(stderr=True), threading.Event()
    columns = (
        "{task.description}",
        BarColumn(20),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.fields[note]}"),
    )
    bar = Bar(
        *columns,
        console=console,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        speed_estimate_period=600,
    )
    task = bar.add_task("", note="")

    def follow() -> None:
        ticks = 0
        while not ended.wait(0.25):
            spent, ticks = progress.spent, ticks + 1
            score = f"{progress.score / progress.scored:.1%} so far · " if progress.scored else ""
            note = score + _spend(spent.calls, spent.tokens, spent.money)
            bar.update(
                task,
                description=progress.phase,
                completed=progress.done,
                total=progress.total,
                note=note,
                refresh=True,
            )
            if not console.is_terminal and ticks % (4 * _SECONDS_BETWEEN_LOG_LINES) == 0:
                console.out(f"{progress.phase} {progress.done}/{progress.total} · {note}", highlight=False)

    thread = threading.Thread(target=follow, daemon=True)
    with bar:
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()


def print_estimate(guess: "Estimate") -> None:
    rows = [
        [
            line["name"],
            line["data"],
            call_range(**line["calls"]),
            f"{line['tokens']:,}",
            f"${line['money']:,.2f}" if line["money"] else "",
        ]
        for line in guess["graphs"]
    ]
    print_table(
        ["graph", "data", "alone", "tokens, about", "money, about"],
        rows,
        count(guess["questions"], "question"),
    )
    pool = (
        f", with a baseline of up to {guess['baseline_samples']} samples" if guess["baseline_samples"] else ""
    )
    print(
        f"\nIn all, shared calls counted once{pool}: about {_spend(guess['calls'], guess['tokens'], guess['money'])}."
    )
    hint = " For money, add `prices` to moot.yaml." if guess["money"] is None else ""
    print(f"This takes replies to be at most 150 tokens long, and none to be stored yet.{hint}")


def _row(graph: GraphSummary) -> list[str]:
    vote, interval = graph["versus_vote"], graph["interval"]
    score = f"{graph['accuracy']:.1%} ({interval[0]:.0%}-{interval[1]:.0%})" if interval else ""
    return [
        graph["name"] + (" (oracle)" if graph["oracle"] else ""),
        score or ("" if graph["agreement"] is None else f"{graph['agreement']:.0%} agree"),
        f"{graph['calls']:.1f}",
        "?" if graph["tokens"] is None else f"{graph['tokens']:,.0f}",
        f"{graph['failed']}/{graph['unreadable']:g}",
        f"{vote['accuracy']:.1%} of {vote['samples']}" if vote else "",
        vote["verdict"] if vote else "",
    ]


def print_summary(summary: Summary, report: Path, *, quiet: bool = False) -> None:
    """With `quiet`, only the warnings, on stderr."""
    for data in () if quiet else summary["data"]:
        graphs = [graph for graph in summary["graphs"] if graph["data"] == data["name"]]
        title = (
            f"{data['name']}: {count(data['questions'], 'question')}{' (simulated)' * summary['simulated']}"
        )
        score = "accuracy" if data["scorer"] == "equivalence" else data["scorer"] or "unlabelled"
        print_table(
            ["graph", score, "calls", "tokens", "failed/\nno answer", "equal vote", "verdict"],
            map(_row, graphs),
            title,
        )
        print("", *(printable(graph["sentence"]) for graph in graphs), "", sep="\n")
    for warning in summary["warnings"]:
        Console(stderr=True).out(printable(warning), style="yellow", highlight=False)
    if not quiet:
        print(f"Spent:  {_spend(**summary['spent'])}\nRun:    {summary['run_id']}\nReport: {report}")
