"""One arm's scores, held against its votes and summed up."""

from collections import defaultdict

from moot.core.result import is_simulated
from moot.core.summary import GraphSummary, Split, Versus
from moot.experiments.baseline.matching import sentence, versus
from moot.experiments.data.items import Item
from moot.experiments.scoring.arms import ArmScores
from moot.experiments.statistics import mean_interval, mean_of

MAX_SPLIT_VALUES = 50


def _versus(arm: ArmScores, unit: str, comparisons: int) -> Versus | None:
    if (vote := arm.vote(unit)) is None:
        return None
    size = arm.record["sizes"][unit]
    assert size
    return versus(arm.scores, vote.scores, tokens=vote.cost.mean("tokens"), comparisons=comparisons, **size)


def _is_the_vote(arm: ArmScores) -> bool:
    vote, cost = arm.vote("tokens"), arm.cost
    only_openings = cost.calls == arm.opening_cost.calls
    return bool(vote and only_openings and (vote.cost.tokens, vote.scores) == (cost.tokens, arm.scores))


def _splits(arm: ArmScores, items: list[Item], wanted: list[str]) -> dict[str, dict[str, Split]]:
    vote, splits = arm.vote("tokens"), {}
    for column in wanted:
        groups = defaultdict(list)
        for index, item in enumerate(items):
            value = next(
                (text for name, text in item.columns.items() if name.casefold() == column.casefold()), ""
            )
            if value and arm.scores[index] is not None:
                groups[value].append(index)
        splits[column] = {
            value: Split(
                questions=len(groups[value]),
                accuracy=mean_of(arm.scores[index] for index in groups[value]),
                vote_accuracy=mean_of(vote.scores[index] for index in groups[value]) if vote else None,
            )
            for value in sorted(sorted(groups, key=lambda value: -len(groups[value]))[:MAX_SPLIT_VALUES])
        }
    return {column: values for column, values in splits.items() if values}


def graph_summary(arm: ArmScores, items: list[Item], split_by: list[str], comparisons: int) -> GraphSummary:
    main, counts, record = arm.grader.main, arm.counts, arm.record
    simulated = any(map(is_simulated, arm.cost.models))
    scored = [score for score in arm.scores if score is not None]
    accuracy, matched = mean_of(arm.scores), _versus(arm, "tokens", comparisons)
    by_calls = _versus(arm, "calls", comparisons)
    against_openings = versus(
        arm.scores,
        arm.opening_scores,
        samples=round(arm.opening_cost.mean("calls") or 1),
        tokens=arm.opening_cost.mean("tokens"),
        matched_by="openings",
        capped=False,
        comparisons=comparisons,
    )
    words = sentence(
        record["name"],
        accuracy,
        matched,
        scorer=main.name if main else None,
        oracle=record["oracle"],
        simulated=simulated,
    )
    if matched and _is_the_vote(arm):
        for same in filter(None, (matched, by_calls, against_openings)):
            same["more_questions"] = None
        label = " (simulated)" * simulated
        words = f"{record['name']} is itself the plain vote of its cost, and scores {matched['accuracy']:.1%}{label}."
    return {
        "name": record["name"],
        "data": arm.data,
        "models": sorted(arm.cost.models),
        "oracle": record["oracle"],
        "sentence": words,
        "questions": counts["finished"],
        "failed": counts["failed"],
        "failed_calls": counts["failed_calls"],
        "unreadable": round(arm.unreadable.total, 6),
        "wrong": round(arm.wrong.total, 6) if main and main.binary else None,
        "accuracy": accuracy,
        "interval": mean_interval(scored) if scored else None,
        "scores": {s.name: accuracy if s is main else arm.others[s.name].value for s in arm.grader.scorers},
        "agreement": arm.agreement.value,
        "calls": arm.cost.mean("calls") or 0.0,
        "tokens": arm.cost.mean("tokens"),
        "money": arm.cost.mean("price"),
        "cost_versus_cot": None,
        "versus_vote": matched,
        "versus_vote_by_calls": by_calls,
        "versus_openings": against_openings,
        "rounds": arm.dynamics.rounds(),
        "dynamics": arm.dynamics.dynamics(counts["fixed"], counts["broke"]),
        "splits": _splits(arm, items, split_by),
    }
