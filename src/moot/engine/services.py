"""What the questions of one run share: models, tools, embeddings and the store."""

import asyncio
import os
from collections.abc import Awaitable, Mapping
from dataclasses import asdict
from typing import Any, TypeVar

from langchain_core.embeddings import Embeddings

from moot.core.json import digest
from moot.errors import InputError
from moot.models.gateway.gateway import Gateway, OnPaid, TakePermit
from moot.models.gateway.routing import Router
from moot.models.limits.limiter import Limiters
from moot.models.options import Options
from moot.models.similarity import Similarity
from moot.spec import GraphSpec
from moot.store import Store
from moot.tools.base import Evidence, Tool, ToolContext, ToolInput
from moot.tools.declared import read_tool
from moot.workspace import Workspace
from moot.workspace.folders import typed_path

TESTS_TOOL = "tests"

T = TypeVar("T")


def as_tools(objects: Mapping[str, object]) -> dict[str, Tool]:
    if not objects:
        return {}
    from moot.tools.langchain import ObjectTool

    return {name: ObjectTool.wrap(tool) for name, tool in objects.items()}


async def _guarded(name: str, tool: Tool, work: Awaitable[T]) -> T | Evidence:
    try:
        async with asyncio.timeout(tool.timeout):
            return await work
    except TimeoutError:
        return Evidence(False, f"The tool '{name}' gave no result within {tool.timeout:g} s.", broken=True)
    except (Exception, SystemExit) as error:  # a tool is anyone's code, and must not end the run
        return Evidence(
            False, f"The tool '{name}' failed: {type(error).__name__}: {error!s:.300}", broken=True
        )


def _evidence(stored: Any) -> Evidence:
    return Evidence(**stored)


class Services:
    def __init__(
        self,
        workspace: Workspace,
        options: Options,
        *,
        router: Router | None = None,
        take_permit: TakePermit | None = None,
        on_paid: OnPaid | None = None,
        many_questions: bool = False,
    ) -> None:
        """A dry run brings its own `router`, and a cluster's worker takes its permits from the driver."""
        self.workspace, self.options = workspace, options
        self.store = Store(workspace.home, options.patience or 0, inline=many_questions)
        self.router = router or Router(options, workspace.settings)
        self.limiters = limiters = Limiters(options.concurrency)
        take_permit = take_permit or (lambda backend, rank: limiters.take(backend.capacity, rank))
        self.gateway = Gateway(self.store, take_permit, on_paid)
        chosen = options.embeddings or os.environ.get("MOOT_EMBEDDINGS") or workspace.settings.embeddings
        if not isinstance(chosen, str | Embeddings | None):
            raise InputError(
                "`embeddings` must be a model's name, `overlap`, or a LangChain Embeddings object."
            )
        self.similarity = Similarity(chosen)
        self._tool_context = ToolContext(
            workspace.root,
            workspace.home,
            typed_path(options.docs).resolve() if options.docs else None,
            options.unsandboxed,
            self.similarity.embeddings,
        )
        self.tools: dict[str, Tool] = {}

    def admit(self, spec: GraphSpec) -> None:
        """Refuse, before any call, a graph whose endpoints or tools cannot work here."""
        for agent in spec.agents.values():
            self.router.backend(agent.endpoint, agent.model)
        for name, tool in spec.tools.items():
            self.ready(name, tool)

    def ready(self, name: str, tool: Tool | None = None) -> None:
        if name not in self.tools:
            tool = tool or read_tool(self.workspace, name)
            tool.check(self._tool_context)
            self.tools[name] = tool

    async def use_tool(self, name: str, given: ToolInput, seed: int) -> Evidence:
        """Results are stored like calls, so that a seed replays them."""
        tool, store, key = self.tools[name], self.store, None
        if name not in self.options.tools:  # an object has no identity to store it under
            version = await _guarded(name, tool, asyncio.to_thread(tool.version, self._tool_context))
            if isinstance(version, Evidence):
                return version
            key = digest("tool", type(tool).__name__, tool.model_dump_json(), version, asdict(given), seed)
            if found := await store.do(store.get_call, key):
                return _evidence(found)
        evidence = await _guarded(name, tool, tool.run(given, self._tool_context))
        if key and not evidence.broken:
            return _evidence(await store.do(store.put_call, key, asdict(evidence)))
        return evidence
