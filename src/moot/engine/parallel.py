"""Parallel branches in a StateGraph that is built in code."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from langgraph.graph import END

from moot.engine.compiler import Builder
from moot.nodes import Node
from moot.nodes.base import MAX_AGENTS
from moot.spec.flow import walk


def _branches(builder: Builder) -> Iterator[list[set[str]]]:
    """For each fan-out by plain edges, the nodes that belong to each of its branches alone."""
    plain, after = defaultdict(list), defaultdict(set)
    for source, target in builder.edges:
        plain[source].append(target)
        after[source].add(target)
    for sources, target in builder.waiting_edges:
        for source in sources:
            after[source].add(target)
    for source, branches in builder.branches.items():
        after[source].update(
            target for branch in branches.values() for target in (branch.ends or {}).values()
        )

    def reach(start: str, fork: str) -> set[str]:
        return walk([start], lambda name: () if name == fork else after[name]) - {fork, END}

    order = list(builder.nodes)
    for fork, targets in plain.items():
        reached = [reach(target, fork) for target in sorted(set(targets) & set(order), key=order.index)]
        if len(reached) > 1:
            times = Counter(name for names in reached for name in names)
            yield [{name for name in names if times[name] == 1} for names in reached]


def offsets(builder: Builder, nodes: Mapping[str, Node]) -> dict[str, tuple[int, int]]:
    """The first seat and the first sample of each of Moot's nodes that runs beside another."""
    found: dict[str, tuple[int, int]] = {}
    for branches in _branches(builder):
        seats = samples = 0
        if sum(bool(branch & nodes.keys()) for branch in branches) < 2:
            continue
        for branch in branches:
            for name in (own := branch & nodes.keys()):
                seat, sample = found.get(name, (0, 0))
                found[name] = seat + seats, sample + samples
            seats += sum(max(len(nodes[name].seat_names()), 1) for name in own)
            samples += MAX_AGENTS * len(own)
    return found


def join_before_end(builder: Builder, names: list[str], join: str) -> None:
    """Send these nodes to `join` wherever they would end the graph."""
    for name in names:
        for label, branch in builder.branches[name].items():
            ends = {key: join if target == END else target for key, target in (branch.ends or {}).items()}
            builder.branches[name][label] = branch._replace(ends=ends or None)
        if not builder.branches[name]:
            builder.edges.discard((name, END))
            builder.add_edge(name, join)
