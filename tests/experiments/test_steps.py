"""An experiment's steps, taken one by one on graphs and questions that are in no file."""

from moot.core import loop
from moot.experiments.analysis.judging import judge
from moot.experiments.data.items import Dataset, Item
from moot.experiments.experiment import Experiment
from moot.experiments.file import ExperimentSettings
from moot.experiments.plan import plan_of
from moot.models.options import Options
from moot.spec.loading import spec_of
from moot.workspace import Workspace


def test_graphs_in_memory_are_run_then_scored_then_judged(server, workspace):
    async def steps():
        async with experiment:
            await experiment.run()
            return len(server.seen), await experiment.score()

    specs = [
        spec_of({"nodes": {"a": {"kind": "generate", "count": n}}}, f"vote-{n}", Workspace()) for n in (1, 3)
    ]
    data = Dataset(
        "sums", "number", [Item("1", "6 * 7?", gold="42"), Item("2", "6 * 8?", gold="48")], ["equivalence"]
    )
    plan = plan_of("in memory", specs, [data], Workspace(), ExperimentSettings())
    experiment = Experiment(plan, Workspace(), Options.of(base_url=server.url))
    sent, scores = loop.wait(steps())
    assert ([arm.scores for arm in scores.arms], experiment.status) == ([[1, 0], [1, 0]], "done")
    summary = judge(scores)
    assert [(graph["accuracy"], graph["versus_vote"]["samples"]) for graph in summary["graphs"]] == [
        (0.5, 1),
        (0.5, 3),
    ]
    assert (sent, len(server.seen), judge(scores)) == (6, 6, summary)
    assert [path.name for path in workspace.iterdir()] == [".moot"]


def test_a_graph_that_is_run_on_another_kind_than_its_own_is_named(cli, server, write):
    write("graphs/g.yaml", "{kind: math, nodes: {a: {kind: generate}}}")
    write("q.csv", "question,answer\nQ?,Paris\n")
    (warning,) = cli("run", "--data", "q.csv", "-g", "g", "--base-url", server.url, "--json").json["warnings"]
    assert "--kind math" in warning
