"""CSV that is safe to open in a spreadsheet."""

import csv
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, TextIO

from moot.experiments.summary import GraphSummary, Row, Summary, Versus

_NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_BASELINES = ("versus_vote", "versus_vote_by_calls", "versus_openings")
_NESTED = {*_BASELINES, "interval", "scores", "rounds", "dynamics", "splits"}


def write_rows_csv(rows: Iterable[Row], out: TextIO) -> None:
    """One line per graph and question. Choices and columns are JSON, so the header needs no look ahead."""
    _write(list(Row.__annotations__), rows, out)


def write_summary_csv(summary: Summary, out: TextIO) -> None:
    """One line per graph and data set."""
    lines = [_flatten(summary, graph) for graph in summary["graphs"]]
    header = list(dict.fromkeys(key for line in lines for key in line))
    _write(header or ["name", "data"], lines, out)


def _flatten(summary: Summary, graph: GraphSummary) -> dict[str, object]:
    fields: Mapping[str, Any] = graph
    line = {key: fields[key] for key in GraphSummary.__annotations__ if key not in _NESTED}
    line["simulated"] = summary["simulated"]
    line["accuracy_low"], line["accuracy_high"] = graph["interval"] or (None, None)
    for baseline in _BASELINES:
        versus = fields[baseline] or {}
        line |= {f"{baseline}_{key}": versus.get(key) for key in Versus.__annotations__ if key != "interval"}
        line[f"{baseline}_low"], line[f"{baseline}_high"] = versus.get("interval", (None, None))
    line |= graph["dynamics"]
    times = [t for t in summary["latency"] if (t["name"], t["data"]) == (graph["name"], graph["data"])]
    line["latency_mean"], line["latency_p95"] = (times[0]["mean"], times[0]["p95"]) if times else (None, None)
    return line | {f"score_{name}": score for name, score in graph["scores"].items()}


def _write(header: list[str], lines: Iterable[Mapping[str, object]], out: TextIO) -> None:
    writer = csv.writer(out)
    writer.writerow(header)
    writer.writerows([_cell(line.get(key)) for key in header] for line in lines)


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False) if value else ""
    if not isinstance(value, str) or _NUMBER.fullmatch(value):
        return value
    # Spreadsheets skip leading blanks before they look for a formula.
    formula = value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{value}" if formula else value
