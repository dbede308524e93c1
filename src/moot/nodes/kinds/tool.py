import asyncio
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal, Self

from pydantic import Field, model_validator

from moot.answers import extract
from moot.core.turns import Flag, Turn, spoken
from moot.nodes.base import POSITIONS, Node, NodeNames
from moot.nodes.context import Context, Entry, Speaker
from moot.nodes.items import EACH, MAX_ITEMS, items
from moot.nodes.planning import Branch, Shape, Site
from moot.nodes.references import NodeName, ToolName
from moot.nodes.registry import node_kind
from moot.tools.base import Evidence


@node_kind("tool")
class UseTool(Node):
    """Runs a declared tool on each turn that it reads. Critics and revisers see the evidence on their draft.

    It exits `passed` only if every use passed. A tool that breaks or times out never passes.
    """

    exits = ("passed", "failed")

    tool: ToolName = Field(description="A file in tools/, or a tool passed as an object.")
    reads: NodeNames = Field(
        [], description="Nodes whose latest turns are the input. Default: the positions."
    )
    input: Literal["text", "code", "answer", "question"] = Field(
        "text", description="What the tool is given."
    )
    each: NodeName | None = Field(None, description=EACH)
    max_items: int = Field(5, ge=1, le=MAX_ITEMS, description="The cap for `each`.")
    compare: bool = Field(
        False, description="Hold each position's answer against the output: it passes if they match."
    )
    redact: bool = Field(
        False, description="Replace a position that fails with the tool's mended text, or withhold it."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.each and (self.reads or self.input != "text"):
            raise ValueError("`each` already says what the tool is given. Remove `reads` and `input`.")
        if self.redact and (self.each or self.reads or self.compare or self.input != "text"):
            raise ValueError(
                "`redact` works on the text of the positions. Remove `each`, `reads`, `input`, `compare`."
            )
        return self

    def redacts(self) -> bool:
        return self.redact

    def answers_from(self) -> list[str]:
        return list(self.reads) if self.input == "answer" else []

    def gives_answers(self) -> bool:
        return self.redact

    def plan(self, shape: Shape, site: Site) -> Iterator[Branch]:
        if self.compare or not (self.each or self.reads or self.input == "question"):
            shape.need_positions()
        yield from (
            Branch(name, replace(shape, critiqued=False) if self.redact else shape) for name in self.exits
        )

    def _inputs(self, ctx: Context) -> list[tuple[str, Turn | None]]:
        if self.input == "question":
            return [(ctx.task["question"], None)]
        if self.each:
            return [*items(ctx.read([self.each]), self.max_items)]
        parts: dict[str, Callable[[Turn], str | None]] = {
            "text": spoken,
            "answer": lambda turn: turn["answer"],
            "code": lambda turn: extract(turn["text"], "code"),
        }
        return [(parts[self.input](turn) or "", turn) for turn in ctx.read(self.reads or [POSITIONS])]

    def _record(self, ctx: Context, evidence: Evidence, about: Turn | None, query: str | None = None) -> None:
        entry = Entry(
            speaker=Speaker(about["seat"] if about else 0, str(self.tool)),
            type="evidence",
            round=max(ctx.transcript.round, 0),
            about=[about] if about else [],
            flags=[Flag.BROKEN] if evidence.broken else [],
        )
        asked = {"query": query} if query else {}
        ctx.record(
            entry, evidence.text, passed=evidence.passed, score=evidence.score, details=evidence.data, **asked
        )

    async def _compared(self, ctx: Context, results: list[Evidence], position: Turn) -> Evidence:
        outputs = [result.output for result in results if result.passed and result.output]
        found = [ctx.answer_type.read_value(output) for output in outputs]
        answer = position["answer"]
        # Several programs verify an answer only if they all reach it.
        matches = bool(answer and found) and await ctx.compute(
            lambda: all(other and answer and ctx.same(other, answer) for other in found)
        )
        text = "\n\n".join(result.text for result in results)
        return Evidence(matches, text, float(matches), broken=not any(found), data={"outputs": outputs})

    def _redact(self, ctx: Context, position: Turn, evidence: Evidence) -> None:
        # Text that could not be checked is not let through.
        text = "" if evidence.replacement is None else evidence.replacement
        answer = ctx.answer_type.read(text)
        flag = Flag.WITHHELD if evidence.replacement is None else Flag.REDACTED
        ctx.record(Entry.instead_of(position, ctx.transcript.round, flag), text, answer)

    async def run(self, ctx: Context) -> str:
        inputs = self._inputs(ctx)
        results = list(await asyncio.gather(*(ctx.use_tool(self.tool, text) for text, _ in inputs)))
        if self.compare:
            inputs = [("", position) for position in ctx.transcript.positions()]
            results = [
                await self._compared(ctx, results, position) for position in ctx.transcript.positions()
            ]
        for (text, source), evidence in zip(inputs, results, strict=True):
            self._record(ctx, evidence, source, text if self.each else None)
            if self.redact and source and not evidence.passed:
                self._redact(ctx, source, evidence)
        verdict = "passed" if results and all(evidence.passed for evidence in results) else "failed"
        if ctx.forks and verdict == "passed":
            ctx.stop_reason = verdict
        return verdict
