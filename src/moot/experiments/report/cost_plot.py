"""Lays out score against cost, with the vote's curve behind it."""

from dataclasses import dataclass
from itertools import pairwise

from moot.core.summary import GraphSummary
from moot.experiments.report import axes, labels
from moot.experiments.report.formats import AGREEMENT, Metric
from moot.experiments.report.labels import Box
from moot.experiments.report.sections import Section
from moot.experiments.report.wording import caveats

FRAME = Box(68, 84, 932, 400)
_MOST_NAMES = 10


@dataclass(frozen=True)
class Mark:
    graph: GraphSummary
    name: str
    cost: float
    score: float
    verdict: str
    text: str  # its name, or its number in the key
    box: Box | None


@dataclass(frozen=True)
class CostPlot:
    metric: Metric
    unit: str
    x: axes.Axis
    y: axes.Axis
    curves: list[tuple[str, list[tuple[float, float, int]]]]  # pixels, and the size of the vote
    marks: list[Mark]
    key_columns: int  # 0 if the names are on the plot
    frame: Box = FRAME


def cost_plot(section: Section) -> CostPlot:
    scored = [
        (graph, score)
        for graph in section.finished
        if (score := graph["accuracy"] if section.labelled else graph["agreement"]) is not None
    ]
    votes = [point for curve in section.curves for point in curve["points"]]
    by_tokens = all(graph["tokens"] for graph, _ in scored) and all(point["tokens"] for point in votes)

    def cost(tokens: float | None, calls: float) -> float:
        return tokens if by_tokens and tokens else calls

    spent = [cost(graph["tokens"], graph["calls"]) for graph, _ in scored]
    x = axes.costs(spent + [cost(p["tokens"], p["samples"]) for p in votes], FRAME.left, FRAME.right)
    levels = [level for graph, score in scored for level in (score, *(graph["interval"] or ()))]
    levels += [point["accuracy"] for point in votes]
    if section.metric.binary:
        levels = [min(max(level, 0), 1) for level in levels]
    y = axes.linear(levels, FRAME.bottom, FRAME.top)
    curves = [
        (
            c["name"],
            [(x(cost(p["tokens"], p["samples"])), y(p["accuracy"]), p["samples"]) for p in c["points"]],
        )
        for c in section.curves
    ]

    avoid = [box for _, points in curves for box in _along(points)]
    for (graph, _), paid in zip(scored, spent, strict=True):
        if interval := graph["interval"]:
            avoid.append(Box(x(paid) - 2, y(interval[1]), x(paid) + 2, y(interval[0])))
    spots = [(x(paid), y(score)) for (_, score), paid in zip(scored, spent, strict=True)]
    names = [_name(graph) for graph, _ in scored]
    texts, boxes = _label(spots, names, avoid)
    marks = [
        Mark(graph, name, paid, score, _verdict(graph), text, box)
        for (graph, score), name, paid, text, box in zip(scored, names, spent, texts, boxes, strict=True)
    ]
    widest = max(map(labels.width, names), default=0) + 76
    columns = 0 if texts == names else max(1, min(3, int((FRAME.right - 16) // widest)))
    metric = section.metric if section.labelled else AGREEMENT
    return CostPlot(metric, "tokens" if by_tokens else "calls", x, y, curves, marks, columns)


def _label(
    spots: list[tuple[float, float]], names: list[str], avoid: list[Box]
) -> tuple[list[str], list[Box | None]]:
    """Names where they fit, else numbers that a key explains."""
    numbers = [str(index + 1) for index in range(len(names))]
    tries = [(names, 60)] if len(names) <= _MOST_NAMES else []
    for texts, reach in [*tries, (numbers, 50), (numbers, 160)]:
        wanted = [(x, y, text) for (x, y), text in zip(spots, texts, strict=True)]
        if (boxes := labels.place(wanted, FRAME._replace(top=FRAME.top - 12), avoid, reach)) is not None:
            return texts, list(boxes)
    return numbers, [None] * len(names)


def _along(points: list[tuple[float, float, int]]) -> list[Box]:
    """Small boxes that trace a curve, for labels to keep off."""
    boxes = []
    for (x0, y0, _), (x1, y1, _) in pairwise(points):
        steps = max(1, int(abs(x1 - x0) // 16))
        for step in range(steps):
            x, y = x0 + (x1 - x0) * step / steps, y0 + (y1 - y0) * step / steps
            boxes.append(Box(x - 3, y - 2, x + 3, y + 2))
    return boxes


def _name(graph: GraphSummary) -> str:
    notes = caveats(graph)
    return graph["name"] + (f" ({', '.join(notes)})" if notes else "")


def _verdict(graph: GraphSummary) -> str:
    versus = graph["versus_vote"]
    return versus["verdict"] if versus and versus["matched_by"] != "unmatched" else "plain"
