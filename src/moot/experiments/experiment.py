"""An experiment's steps: run, score and judge, and then the report and MLflow."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Self

from moot.core import loop
from moot.core.records import ExperimentRecord, Status
from moot.core.summary import Example, Summary
from moot.engine.results import IDENTICAL
from moot.engine.services import TESTS_TOOL, Services
from moot.errors import InputError
from moot.experiments.analysis.judging import judge
from moot.experiments.costs import Cost
from moot.experiments.data.items import Item
from moot.experiments.plan import Plan
from moot.experiments.run.runner import Progress, Runner
from moot.experiments.run.workers import LocalWorker, Workers
from moot.experiments.scoring.rater import Rater
from moot.experiments.scoring.scores import Scores, graders_for, score, stored_rows
from moot.models.limits.budget import Budget
from moot.models.options import Options
from moot.store import Store, StoreAway, StoredRun
from moot.store.places import DEFAULT_EXTRACTOR, items_part, report_folder
from moot.tracking import Tracker
from moot.workspace import Workspace

PATIENCE = 900.0  # long enough for vLLM to load a large model again
_AGAIN_AND_AGAIN = 3
_LAST_WAIT = 2.0  # for the store, when a run is cut short


def _write_report(store: Store, summary: Summary, examples: Sequence[Example], folder: Path) -> None:
    from moot.experiments.report import cost_plot_svg, render_html, write_rows_csv, write_summary_csv

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "report.html").write_text(render_html(summary, examples), encoding="utf-8")
    for number, data in enumerate(summary["data"], 1):
        (folder / f"cost-{number}.svg").write_text(cost_plot_svg(summary, data["name"]), encoding="utf-8")
    with (folder / "summary.csv").open("w", encoding="utf-8", newline="") as out:
        write_summary_csv(summary, out)
    with (folder / "answers.csv").open("w", encoding="utf-8", newline="") as out:
        write_rows_csv(stored_rows(store, summary), out)


def _first_record(plan: Plan, options: Options) -> ExperimentRecord:
    return {
        "name": plan.name,
        "seed": options.seed or 0,
        "options": options.record(),
        "split_by": plan.settings.split_by,
        "max_samples": plan.settings.max_samples,
        "traces": plan.settings.traces,
        "data": [
            {"name": d.name, "kind": d.kind, "scorers": d.scorers, "credit": d.credit} for d in plan.datasets
        ],
        "arms": [
            {
                "name": arm.name,
                "data": arm.data,
                "model": arm.model,
                "variant": arm.variant,
                "pool": arm.pool,
                "graph": arm.spec.record(),
                "oracle": arm.spec.needs_gold,
                "revisers": [name for name, node in arm.spec.layout.items() if node.kind == "revise"],
                "sizes": {},
            }
            for arm in plan.arms
        ],
        "pools": [],
        "spent": {"calls": 0, "tokens": 0, "money": None},
        "warnings": [],
        "seconds": 0,
    }


class Experiment:
    """Making one refuses, before any call, whatever cannot work. `async with` stores how it ends.

    async with Experiment(plan, workspace, options) as experiment:
        await experiment.run()
        summary = judge(await experiment.score())
    """

    def __init__(self, plan: Plan, workspace: Workspace, options: Options) -> None:
        settings = plan.settings
        defaults = {
            "seed": settings.seed,
            "temperature": settings.temperature,
            "reply_tokens": settings.reply_tokens,
            "patience": PATIENCE,
        }
        options = options.model_copy(
            update={k: v for k, v in defaults.items() if getattr(options, k) is None}
        )
        self.id, self._plan, self._started = secrets.token_hex(6), plan, time.time()
        self.progress = Progress(Cost(workspace.settings.prices))
        self.services = services = Services(
            workspace, options, on_paid=self.progress.spent.add, many_questions=True
        )
        self.store = services.store
        for arm in plan.arms:
            services.admit(arm.spec)
        if any(item.tests for dataset in plan.datasets for item in dataset.items):
            services.ready(TESTS_TOOL)
        self._record = _first_record(plan, options)
        # Only what is really sent counts, so the same command goes further each time.
        self.budget = Budget(options.max_calls, options.max_total_tokens, replays_are_free=True)
        self._rater = Rater(self.id, services, self._record["seed"], self.budget)
        self._graders = graders_for(self._record, services, self._rater, DEFAULT_EXTRACTOR)
        self._runner = Runner(plan, services, self._graders, self.progress)
        self.status: Status = "running"

    def _warnings(self) -> list[str]:
        runner = self._runner
        warnings = [
            f"A call failed in {count:,} attempt(s): {error}"
            for error, count in runner.troubles.most_common(3)
        ]
        warnings += dict.fromkeys(
            f"{arm.name} is written for answers of the kind {arm.spec.kind}, and ran on {data.name} as {data.kind}. "
            f"If that is wrong, pass --kind {arm.spec.kind}."
            for arm in self._plan.arms
            if arm.spec.kind not in ("auto", (data := self._plan.datasets[arm.data]).kind)
        )
        if runner.identical >= _AGAIN_AND_AGAIN:
            warnings.append(f"{runner.identical:,} times: {IDENTICAL}")
        if runner.stopped:
            warnings.append(f"The run stopped early. {runner.stopped} The same command goes on from here.")
        unrated = self._rater.unrated.most_common(3)
        return warnings + [f"{count:,} answer(s) went unrated: {cause}" for cause, count in unrated]

    async def _store(self, *, tracked: bool = False) -> None:
        record, runner = self._record, self._runner
        for number, arm in enumerate(record["arms"]):
            arm["sizes"] = runner.ledger.sizes(number)
        pools = zip(self._plan.pools, runner.batches, strict=True)
        record["pools"] = [
            {"name": pool.name, "data": pool.data, "batches": batches} for pool, batches in pools
        ]
        record["spent"], record["warnings"] = self.progress.spent.spent(), self._warnings()
        record["seconds"] = time.time() - self._started
        await self.store.do(
            self.store.put_run,
            StoredRun(self.id, "experiment", self._started, self.status, record, unsynced=tracked),
        )

    def _store_items(self, number: int, items: list[Item]) -> None:
        self.store.put_parts(self.id, items_part(number), enumerate(map(asdict, items)))

    async def __aenter__(self) -> Self:
        for number, dataset in enumerate(self._plan.datasets):
            await self.store.do(self._store_items, number, dataset.items)
        await self._store()
        return self

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error:
            self.status = "failed" if isinstance(error, Exception) else "cancelled"
            # A store that is away must neither hold up Ctrl-C nor hide what ended the run.
            with suppress(StoreAway, TimeoutError):
                async with asyncio.timeout(_LAST_WAIT):
                    await self._store()
            return
        summary, tracker = self._record.get("summary"), Tracker.of(self.store.home)
        self.status = "failed" if self._runner.lost or self._runner.stopped or self._rater.failed else "done"
        await self._store(tracked=tracker.enabled and summary is not None)
        if summary:
            tracker.notify()

    async def run(self, cluster: AbstractAsyncContextManager[Workers] | None = None) -> None:
        """Put every question through every graph, and draw the baseline. It all goes to the store."""
        async with cluster or nullcontext(LocalWorker(self.id, self.services, self.budget)) as workers:
            await self._runner.run(workers)
        await self._store()

    async def score(self) -> Scores:
        scores = await score(self.id, self._record, self.services, self._graders, DEFAULT_EXTRACTOR)
        await self._store()  # a model as rater has spent more, and may have failed
        return scores

    async def report(self, summary: Summary, examples: Sequence[Example]) -> None:
        """Write the report, and keep the summary with the run, which then goes to MLflow."""
        self._record["summary"] = summary
        try:
            await loop.detached(
                lambda: _write_report(self.store, summary, examples, report_folder(self.store.home, self.id))
            )
        except OSError as error:
            summary["warnings"].append(
                f"The report could not be written: {error.strerror}. Make room, then run `moot report {self.id}`."
            )

    async def conduct(self, cluster: AbstractAsyncContextManager[Workers] | None = None) -> Summary:
        """Every step, as `moot run` takes them."""
        Tracker.of(self.store.home).notify()  # so that MLflow has started up by the end
        async with self:
            await self.run(cluster)
            scores = await self.score()
            await self.report(summary := judge(scores), scores.examples)
        return summary


def stored_experiment(store: Store, prefix: str | None) -> StoredRun:
    run = store.run(prefix, None if prefix else "experiment")
    if run.type != "experiment":
        raise InputError(f"{run.id} is a single question, not an experiment. `moot show {run.id}` prints it.")
    return run


async def score_again(
    run: StoredRun, workspace: Workspace, extractor: str, split_by: list[str], *, unsandboxed: bool
) -> Scores:
    """No call is made: a model's ratings are recalled, and an answer that it never rated is left unscored."""
    services = Services(workspace, Options.of(unsandboxed=unsandboxed))
    record: ExperimentRecord = {**run.experiment, "split_by": split_by or run.experiment["split_by"]}
    graders = graders_for(record, services, Rater(run.id, services, record["seed"], None), extractor)
    return await score(run.id, record, services, graders, extractor)
