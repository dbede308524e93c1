"""A summary, regrouped by data set."""

from dataclasses import dataclass

from moot.core.summary import Curve, DataSummary, GraphSummary, Latency, Summary
from moot.experiments.report.formats import RIGHT_OR_WRONG, Metric


@dataclass(frozen=True)
class Section:
    data: DataSummary
    simulated: bool
    graphs: list[GraphSummary]
    curves: list[Curve]
    latency: dict[str, Latency]

    @classmethod
    def of(cls, summary: Summary, name: str) -> "Section":
        sets = {data["name"]: data for data in summary["data"]}
        if name not in sets:
            raise ValueError(f"This run has no data set {name!r}. It has: {', '.join(sets)}.")
        return cls(
            sets[name],
            summary["simulated"],
            [graph for graph in summary["graphs"] if graph["data"] == name],
            [curve for curve in summary["curves"] if curve["data"] == name and curve["points"]],
            {times["name"]: times for times in summary["latency"] if times["data"] == name},
        )

    @property
    def labelled(self) -> bool:
        return self.data["scorer"] is not None

    @property
    def metric(self) -> Metric:
        scorer = self.data["scorer"] or "accuracy"
        return Metric(scorer, scorer in RIGHT_OR_WRONG or any(g["wrong"] is not None for g in self.graphs))

    @property
    def finished(self) -> list[GraphSummary]:
        return [graph for graph in self.graphs if graph["questions"]]

    @property
    def talkers(self) -> list[GraphSummary]:
        """The graphs that did more than sample, so that there is a course of events to explain."""
        return [
            graph
            for graph in self.finished
            if len(graph["rounds"]) > 1
            or any(graph["dynamics"].get(key) for key in ("fixed", "broke", "revision_gains", "judge"))
        ]

    @property
    def other_scorers(self) -> list[Metric]:
        names = dict.fromkeys(name for graph in self.graphs for name in graph["scores"])
        return [Metric(name, name in RIGHT_OR_WRONG) for name in names if name != self.data["scorer"]]

    @property
    def splits(self) -> dict[str, list[str]]:
        """The values of each column."""
        columns = dict.fromkeys(column for graph in self.graphs for column in graph["splits"])
        return {c: sorted({v for graph in self.graphs for v in graph["splits"].get(c, {})}) for c in columns}
