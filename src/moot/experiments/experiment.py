"""An experiment from start to finish: check, run, score, report, track."""

import asyncio
import secrets
import time
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from moot.core.summary import Summary
from moot.engine.results import IDENTICAL
from moot.engine.services import TESTS_TOOL, Services
from moot.errors import InputError
from moot.experiments.data.items import Item
from moot.experiments.plan import Plan
from moot.experiments.run.runner import Runner
from moot.experiments.run.workers import LocalWorker, Workers
from moot.experiments.scoring.rater import Rater
from moot.experiments.scoring.scores import Scored, Scoring, graders_for, stored_rows
from moot.models.limits.budget import Budget
from moot.models.options import Options
from moot.store import Store, StoreAway, StoredRun
from moot.store.places import DEFAULT_EXTRACTOR, items_part, report_folder
from moot.tracking import Tracker
from moot.workspace import Workspace

TYPE = "experiment"
PATIENCE = 900.0  # long enough for vLLM to load a large model again
_AGAIN_AND_AGAIN = 3
_LAST_WAIT = 2.0  # for the store, when a run is cut short


def write_report(store: Store, scored: Scored, folder: Path) -> None:
    from moot.experiments.report import cost_plot_svg, render_html, write_rows_csv, write_summary_csv

    summary = scored.summary
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "report.html").write_text(render_html(summary, scored.examples), encoding="utf-8")
    for number, data in enumerate(summary["data"], 1):
        (folder / f"cost-{number}.svg").write_text(cost_plot_svg(summary, data["name"]), encoding="utf-8")
    with (folder / "summary.csv").open("w", encoding="utf-8", newline="") as out:
        write_summary_csv(summary, out)
    with (folder / "answers.csv").open("w", encoding="utf-8", newline="") as out:
        write_rows_csv(stored_rows(store, summary), out)


class Experiment:
    """Making one refuses, before any call, whatever cannot work."""

    def __init__(self, plan: Plan, workspace: Workspace, options: Options) -> None:
        file = plan.file
        defaults = {
            "seed": file.seed,
            "temperature": file.temperature,
            "reply_tokens": file.reply_tokens,
            "patience": PATIENCE,
        }
        options = options.model_copy(
            update={k: v for k, v in defaults.items() if getattr(options, k) is None}
        )
        self.id, self._plan, self._started = secrets.token_hex(6), plan, time.time()
        self.services = services = Services(workspace, options)
        self.store = services.store
        for arm in plan.arms:
            services.admit(arm.spec)
        if any(item.tests for dataset in plan.datasets for item in dataset.items):
            services.ready(TESTS_TOOL)
        self._record = self._describe(options)
        # Only what is really sent counts, so the same command goes further each time.
        self.budget = Budget(options.max_calls, options.max_total_tokens, replays_are_free=True)
        self._rater = Rater(self.id, services, self._record["seed"], self.budget)
        self._graders = graders_for(self._record, services, self._rater, DEFAULT_EXTRACTOR)
        self._runner = Runner(plan, services, self._graders)
        self.progress = self._runner.progress
        services.gateway.on_paid = self.progress.spent.add
        self.status = "running"

    def _describe(self, options: Options) -> dict[str, Any]:
        plan = self._plan
        return {
            "name": plan.name,
            "seed": options.seed,
            "options": options.record(),
            "split_by": plan.file.split_by,
            "max_samples": plan.file.max_samples,
            "traces": plan.file.traces,
            "data": [
                {"name": d.name, "kind": d.kind, "scorers": d.scorers, "credit": d.credit}
                for d in plan.datasets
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
                }
                for arm in plan.arms
            ],
        }

    def _warnings(self) -> list[str]:
        runner = self._runner
        warnings = [
            f"A call failed in {count:,} attempt(s): {error}"
            for error, count in runner.troubles.most_common(3)
        ]
        if runner.identical >= _AGAIN_AND_AGAIN:
            warnings.append(f"{runner.identical:,} times: {IDENTICAL}")
        if runner.stopped:
            warnings.append(f"The run stopped early. {runner.stopped} The same command goes on from here.")
        unrated = self._rater.unrated.most_common(3)
        return warnings + [f"{count:,} answer(s) went unrated: {cause}" for cause, count in unrated]

    async def _keep(self, *, tracked: bool = False) -> None:
        runner, spent = self._runner, self.progress.spent
        for number, arm in enumerate(self._record["arms"]):
            arm["sizes"] = runner.ledger.sizes(number)
        pools = zip(self._plan.pools, runner.batches, strict=True)
        self._record |= {
            "pools": [{"name": pool.name, "data": pool.data, "batches": batches} for pool, batches in pools],
            "spent": {
                "calls": spent.calls,
                "tokens": spent.tokens,
                "money": spent.money if spent.prices else None,
            },
            "warnings": self._warnings(),
            "seconds": time.time() - self._started,
        }
        stored = StoredRun(self.id, TYPE, self._started, self.status, self._record, unsynced=tracked)
        await self.store.do(self.store.put_run, stored)

    def _keep_items(self, number: int, items: list[Item]) -> None:
        self.store.put_parts(self.id, items_part(number), enumerate(map(asdict, items)))

    async def _score(self) -> Summary:
        scored = await Scoring(self.id, self._record, self.services, self._graders, DEFAULT_EXTRACTOR).run()
        await self._keep()  # a model as rater has spent more, and may have failed
        summary = scored.summary
        summary["spent"] = self._record["spent"]
        summary["warnings"] = list(dict.fromkeys([*self._record["warnings"], *summary["warnings"]]))
        try:
            write_report(self.store, scored, report_folder(self.store.home, self.id))
        except OSError as error:
            summary["warnings"].append(
                f"The report could not be written: {error.strerror}. Make room, then run `moot report {self.id}`."
            )
        return summary

    async def run(self, cluster: AbstractAsyncContextManager[Workers] | None = None) -> Summary:
        tracker = Tracker.of(self.store.home)
        tracker.notify()  # so that MLflow has started up by the end
        for number, dataset in enumerate(self._plan.datasets):
            await self.store.do(self._keep_items, number, dataset.items)
        await self._keep()
        try:
            async with cluster or nullcontext(LocalWorker(self.id, self.services, self.budget)) as workers:
                await self._runner.run(workers)
            await self._keep()
            summary = self._record["summary"] = await self._score()
        except BaseException as error:
            self.status = "failed" if isinstance(error, Exception) else "cancelled"
            # A store that is away must neither hold up Ctrl-C nor hide what ended the run.
            with suppress(StoreAway, TimeoutError):
                async with asyncio.timeout(_LAST_WAIT):
                    await self._keep()
            raise
        failures = self._runner.stopped or self._rater.failed or any(g["failed"] for g in summary["graphs"])
        self.status = "failed" if failures else "done"
        await self._keep(tracked=tracker.enabled)
        tracker.notify()
        return summary


def stored_experiment(store: Store, prefix: str | None) -> StoredRun:
    run = store.run(prefix, None if prefix else TYPE)
    if run.type != TYPE:
        raise InputError(f"{run.id} is a single question, not an experiment. `moot show {run.id}` prints it.")
    return run


async def score_again(
    run: StoredRun, workspace: Workspace, extractor: str, split_by: list[str], *, unsandboxed: bool
) -> Scored:
    """No call is made: a model's ratings are recalled, and an answer that it never rated is left unscored."""
    services = Services(workspace, Options.of(unsandboxed=unsandboxed))
    record = {**run.record, "split_by": split_by or run.record["split_by"]}
    graders = graders_for(record, services, Rater(run.id, services, record["seed"], None), extractor)
    scored = await Scoring(run.id, record, services, graders, extractor).run()
    if missing := [
        column for column in split_by if not any(column in g["splits"] for g in scored.summary["graphs"])
    ]:
        raise InputError(
            f"No scored question has a column '{missing[0]}'. `moot report --csv FILE` shows the columns."
        )
    return scored
