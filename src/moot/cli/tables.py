"""An experiment's estimate and its verdicts, on the terminal."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from moot.cli.terminal import call_range, count, printable
from moot.core.summary import GraphSummary, Summary

if TYPE_CHECKING:
    from moot.experiments.run.estimate import Estimate

_NARROWEST_NAMES = 12
_JOINT = re.compile(r"(?<=[-:, ])")


def _folded(name: str, width: int) -> str:
    """Broken between its words and parameters, and indented so that it still reads as one row."""
    lines = [""]
    for piece in _JOINT.split(name):
        if lines[-1].strip() and cell_len(lines[-1] + piece.rstrip()) > width:
            lines.append("  ")
        lines[-1] += piece
    return "\n".join(map(str.rstrip, lines))


def print_table(headers: list[str], rows: Iterable[list[str]], title: str = "") -> None:
    """The first column holds names, and gives way to the figures."""
    console, cells = Console(), [list(map(printable, row)) for row in rows]
    table = Table(
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
        show_edge=False,
        title=Text(printable(title), "bold"),
        title_justify="left",
    )
    table.add_column(headers[0], overflow="fold")
    room = console.width
    for header, *figures in list(zip(headers, *cells, strict=True))[1:]:
        table.add_column(header, justify="right", overflow="fold")
        room -= 2 + max(map(cell_len, [*header.splitlines(), *figures]))
    for name, *figures in cells:
        table.add_row(Text(_folded(name, max(room, _NARROWEST_NAMES))), *map(Text, figures))
    console.print(table)


def bill(calls: int, tokens: int | None, money: float | None) -> str:
    parts = [
        count(calls, "call"),
        "" if tokens is None else count(tokens, "token"),
        f"${money:,.2f}" if money else "",
    ]
    return ", ".join(filter(None, parts))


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
        f"\nIn all, shared calls counted once{pool}: about {bill(guess['calls'], guess['tokens'], guess['money'])}."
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
        print(f"Spent:  {bill(**summary['spent'])}\nRun:    {summary['run_id']}\nReport: {report}")
