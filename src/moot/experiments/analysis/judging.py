"""Scores in, a summary with its verdicts out. Nothing here reads the store or calls a model."""

from statistics import fmean, quantiles

from moot.core.records import ArmRecord
from moot.core.result import is_simulated
from moot.core.summary import Curve, GraphSummary, Latency, Summary
from moot.experiments.analysis.graphs import graph_summary
from moot.experiments.scoring.arms import ArmScores
from moot.experiments.scoring.scores import Scores


def _relate_to_cot(graphs: list[GraphSummary], arms: list[ArmRecord]) -> None:
    def group(arm: ArmRecord) -> tuple[int, str | None, str]:
        return arm["data"], arm["model"], arm["variant"]

    pairs = list(zip(graphs, arms, strict=True))
    cot = {
        group(arm): graph["tokens"] for graph, arm in pairs if arm["graph"]["name"].partition(":")[0] == "cot"
    }
    for graph, arm in pairs:
        if graph["tokens"] and (unit := cot.get(group(arm))):
            graph["cost_versus_cot"] = round(graph["tokens"] / unit, 6)


def _latency(arm: ArmScores) -> Latency:
    times = arm.latencies
    slowest = quantiles(times, n=20, method="inclusive")[-1] if len(times) > 1 else times[0]
    return {"name": arm.record["name"], "data": arm.data, "mean": fmean(times), "p95": slowest}


def _curves(scores: Scores) -> list[Curve]:
    return [
        {
            "data": scores.record["data"][pool["data"]]["name"],
            "name": pool["name"],
            "points": [point for size, vote in votes.items() if (point := vote.point(size))],
        }
        for pool, votes in zip(scores.record["pools"], scores.pools, strict=True)
        if votes
    ]


def judge(scores: Scores) -> Summary:
    record = scores.record
    graphs = [
        graph_summary(arm, scores.items[arm.record["data"]], record["split_by"], len(scores.arms))
        for arm in scores.arms
    ]
    _relate_to_cot(graphs, record["arms"])
    capped = [
        f"On {graph['data']}, the vote for {graph['name']} hit the cap of {record['max_samples']} samples and so "
        "spent less than the graph. Raise --max-samples for a fair match."
        for graph in graphs
        if graph["versus_vote"] and graph["versus_vote"]["capped"]
    ]
    return {
        "run_id": scores.run_id,
        "name": record["name"],
        "seed": record["seed"],
        "extractor": scores.extractor,
        "simulated": any(is_simulated(model) for graph in graphs for model in graph["models"]),
        "questions": sum(map(len, scores.items)),
        "spent": record["spent"],
        "warnings": [*record["warnings"], *capped],
        "data": [
            {
                "name": data["name"],
                "kind": data["kind"],
                "scorer": scorer,
                "questions": len(items),
                "credit": data["credit"],
            }
            for data, scorer, items in zip(record["data"], scores.scorers, scores.items, strict=True)
        ],
        "graphs": graphs,
        "curves": _curves(scores),
        "latency": [_latency(arm) for arm in scores.arms if arm.latencies],
    }
