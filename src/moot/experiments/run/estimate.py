"""What an experiment would cost, found by a dry run of a few questions on the simulated model."""

from dataclasses import dataclass
from typing import TypedDict

from moot.engine.compiler import compile_graph
from moot.engine.dry_run import DryRun
from moot.engine.run_context import RunContext
from moot.engine.services import Services
from moot.experiments.baseline.sizing import UNITS, match
from moot.experiments.costs import Cost
from moot.experiments.data.items import Dataset
from moot.experiments.plan import Plan
from moot.experiments.run.attempts import attempt
from moot.models.limits.budget import Budget
from moot.models.options import Options
from moot.spec import GraphSpec
from moot.workspace import Workspace

TRIED = 8


class Line(TypedDict):
    name: str
    data: str
    calls: dict[str, int]  # the least and most, alone and over all questions
    tokens: int
    money: float | None


class Estimate(TypedDict):
    questions: int
    graphs: list[Line]
    baseline_samples: int
    calls: int  # these three count shared calls once, and include the baseline
    tokens: int
    money: float | None


async def _never(answer: str) -> bool:
    return False


@dataclass
class _Trial:
    services: Services
    dataset: Dataset
    distinct: Cost
    seen: set[tuple[int, str]]

    async def try_out(self, spec: GraphSpec, model: str | None, runs: int) -> Cost:
        graph, cost = compile_graph(spec, self.services), Cost(self.distinct.prices)
        items = self.dataset.items[:: max(1, len(self.dataset.items) // TRIED)][:TRIED]
        self.distinct.questions = len(items)
        for index, item in enumerate(items):
            for run in range(runs):
                context = RunContext(
                    spec, self.services, Budget(), first_sample=run * spec.calls[1], model=model
                )
                made, _ = await attempt(graph, context, self.dataset.kind, item, _never)
                turns = made["result"]["turns"]
                cost.add_question(turns)
                for turn in turns:
                    # Replies that happen to be alike must not pass for shared calls, so the round counts too.
                    if turn["calls"] and (key := (index, f"{turn['round']}{turn['calls']}")) not in self.seen:
                        self.seen.add(key)
                        self.distinct.add(turn["model"], turn["usage"], len(turn["calls"]))
        return cost


async def estimate(plan: Plan, workspace: Workspace, options: Options) -> Estimate:
    options = options.model_copy(update={"reply_tokens": options.reply_tokens or plan.settings.reply_tokens})
    services = DryRun(workspace, options)
    trials = [_Trial(services, dataset, Cost(workspace.settings.prices), set()) for dataset in plan.datasets]
    samples = [await trials[pool.data].try_out(pool.spec(1), pool.model, 1) for pool in plan.pools]
    sizes = [0] * len(plan.pools)
    lines: list[Line] = []
    for arm in plan.arms:
        dataset = plan.datasets[arm.data]
        cost, runs = (
            await trials[arm.data].try_out(arm.spec, arm.model, arm.spec.runs),
            arm.spec.runs * len(dataset.items),
        )
        for unit in UNITS:
            if arm.pool is not None and (
                size := match(cost, [samples[arm.pool]], unit, plan.settings.max_samples)
            ):
                sizes[arm.pool] = max(sizes[arm.pool], size["samples"])
        money = cost.mean("price")
        lines.append(
            {
                "name": arm.name,
                "data": dataset.name,
                "calls": {"least": arm.spec.calls[0] * runs, "most": arm.spec.calls[1] * runs},
                "tokens": round((cost.mean("tokens") or 0) * runs),
                "money": None if money is None else money * runs,
            }
        )
    for pool, count in zip(plan.pools, sizes, strict=True):
        await trials[pool.data].try_out(pool.spec(max(count, 1)), pool.model, 1)

    def total(unit: str) -> float:
        return sum((trial.distinct.mean(unit) or 0) * len(trial.dataset.items) for trial in trials)

    return {
        "questions": sum(len(dataset.items) for dataset in plan.datasets),
        "graphs": lines,
        "baseline_samples": max(sizes, default=0),
        "calls": round(total("calls")),
        "tokens": round(total("tokens")),
        "money": None if any(trial.distinct.money is None for trial in trials) else total("price"),
    }
