from collections.abc import Iterator

from pydantic import Field

from moot.nodes.base import Node
from moot.nodes.context import Context
from moot.nodes.planning import Branch, Shape, Site
from moot.nodes.references import GraphName
from moot.nodes.registry import node_kind

# The two ways into the inner graph, whose nodes are laid out after this one as `node/inner`.
START, INHERIT = "start", "inherit"


@node_kind("graph")
class Subgraph(Node):
    """Another graph as one step. Its turns and counters carry this node's name as a prefix."""

    graph: GraphName = Field(description="Its name.")
    params: dict[str, object] = Field({}, description="Its parameters.")
    model: str | None = Field(None, description="The model for those of its agents that name none.")
    inherit: bool = Field(
        True, description="If agents already hold positions, these stand in for its openings."
    )

    def ways_out(self) -> tuple[str, ...]:
        return START, INHERIT

    def gives_answers(self) -> bool:
        return False

    def plan(self, shape: Shape, site: Site) -> Iterator[Branch]:
        yield Branch(INHERIT if self.inherit and shape.most else START, shape)

    async def run(self, ctx: Context) -> str:
        ctx.reset_inner_loops()
        return INHERIT if self.inherit and ctx.transcript.positions() else START
