"""Any LangChain tool, retriever or Runnable as a tool: named in a file, or passed as an object."""

import json
import re
import sys
from collections.abc import Mapping
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from typing import Any, Self

from pydantic import Field, PrivateAttr

from moot.core.loop import at_caller, detached
from moot.errors import InputError
from moot.tools.base import Evidence, Tool, ToolContext, ToolInput
from moot.tools.search.passages import Passage, cite


class _RunnableTool(Tool):
    argument: str | None = Field(None, description="The argument that takes the text, if there are several.")
    max_characters: int = Field(2000, ge=100, description="The result is cut to this length.")

    _runnable: Any = PrivateAttr(None)
    _key: str | None = PrivateAttr(None)  # under which it takes the text

    def _adopt(self, runnable: Any) -> None:
        from langchain_core.runnables import Runnable
        from langchain_core.tools import BaseTool

        if not isinstance(runnable, Runnable):
            raise InputError(
                f"A {type(runnable).__name__} is not a LangChain tool, retriever or Runnable. "
                "Decorate a function with @langchain_core.tools.tool."
            )
        self._key = self.argument
        if isinstance(runnable, BaseTool):
            self._key = self._text_argument(runnable)
            # A handled error comes back as a string that reads like a result.
            runnable = runnable.model_copy(
                update={"handle_tool_error": False, "handle_validation_error": False}
            )
        self._runnable = runnable

    def _text_argument(self, tool: Any) -> str:
        schema = tool.tool_call_schema
        schema = schema if isinstance(schema, dict) else schema.model_json_schema()
        names = list(tool.args)
        required = [name for name in schema.get("required", []) if name in names]
        chosen = self.argument or next(iter(required or names), None)
        if chosen is None or chosen not in names or set(required) - {chosen}:
            raise InputError(
                f"The tool '{tool.name}' takes ({', '.join(names)}), but it is given one text"
                f"{f' as {self.argument!r}' if self.argument else ''}. "
                "Name that argument in `argument`, and give the others defaults."
            )
        return str(chosen)

    async def _use(self, text: str) -> Evidence:
        given = {self._key: text} if self._key else text
        try:
            if _blocks(self._runnable):
                # LangChain's own thread pool would hold up exit for as long as a tool hangs.
                result = await detached(partial(copy_context().run, self._runnable.invoke, given))
            else:
                result = await self._runnable.ainvoke(given)
        except SystemExit as error:
            # It would stop the event loop, and every run on it.
            return self._broken(f"it exited with status {error.code}")
        return self._read(result)

    def _read(self, result: Any) -> Evidence:
        from langchain_core.documents import Document
        from langchain_core.messages import BaseMessage, ToolMessage

        if isinstance(result, ToolMessage) and result.status == "error":
            return self._broken(result.text)
        if isinstance(result, BaseMessage):
            result = str(result.text)
        if isinstance(result, Document):
            result = [result]
        if isinstance(result, list | tuple) and all(isinstance(each, Document) for each in result):
            return self._cite(result)
        if isinstance(result, Mapping) and "passed" not in result and result.get("error"):
            return self._broken(result["error"])
        if isinstance(result, Exception):
            return self._broken(result)
        plain = self._plain(result)
        passed = result.get("passed", bool(result)) if isinstance(result, Mapping) else result
        if isinstance(result, Mapping) and not isinstance(passed, bool):
            return self._broken(f"`passed` must be true or false, not {passed!r}")
        if not isinstance(passed, bool):
            passed = bool(plain)
        output = (
            self._plain(result["output"]) if isinstance(result, Mapping) and "output" in result else plain
        )
        return Evidence(passed, plain or "The tool returned nothing.", float(passed), output or None)

    def _cite(self, documents: Any) -> Evidence:
        documents = [each for each in documents if each.page_content.strip()]
        documents = documents[: self.max_characters // 100]
        passages = []
        for number, document in enumerate(documents, 1):
            about = document.metadata
            source = about.get("source") or about.get("url") or about.get("title") or document.id
            page = f", page {about['page_label']}" if "page_label" in about else ""
            text = _cap(document.page_content.strip(), self.max_characters // len(documents))
            passages.append(Passage(_cap(f"{source or f'result {number}'}{page}", 200), text))
        return replace(
            cite(passages), output=self._plain("\n\n".join(each.text for each in passages)) or None
        )

    def _plain(self, value: Any) -> str:
        if isinstance(value, Mapping | list):
            value = json.dumps(
                value if isinstance(value, list) else dict(value), ensure_ascii=False, default=str
            )
        return "" if value is None else _cap(str(value).strip(), self.max_characters)

    def _broken(self, cause: object) -> Evidence:
        return Evidence(passed=False, text=self._plain(f"The tool failed: {cause}"), broken=True)


def _blocks(runnable: Any) -> bool:
    """Whether it is known to have no async code of its own."""
    from langchain_core import retrievers, runnables, tools

    if isinstance(runnable, tools.StructuredTool | tools.Tool):
        return runnable.coroutine is None
    if isinstance(runnable, tools.BaseTool):
        return type(runnable)._arun is tools.BaseTool._arun
    if isinstance(runnable, retrievers.BaseRetriever):
        return type(runnable)._aget_relevant_documents is retrievers.BaseRetriever._aget_relevant_documents
    return isinstance(runnable, runnables.RunnableLambda) and not hasattr(runnable, "afunc")


def _cap(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[: characters - 6] + " [cut]"


class LangChainTool(_RunnableTool):
    """A LangChain tool, retriever or Runnable, by its import path."""

    path: str = Field(alias="import", description="package.module:name")
    args: dict[str, object] = Field(default_factory=dict, description="For a class or a factory.")

    def check(self, around: ToolContext) -> None:
        from langchain_core.runnables import Runnable

        if self._runnable is not None:
            return
        if not re.fullmatch(r"[\w.]+:[\w.]+", self.path):
            raise InputError(f"`import` takes package.module:name, not '{self.path}'.")
        # Last, so that a workspace's files cannot shadow installed packages. It stays for late imports.
        if (root := str(around.root.resolve())) not in sys.path:
            sys.path.append(root)
        try:
            found = resolve_name(self.path)
        except (Exception, SystemExit) as error:
            raise InputError(
                f"Could not import '{self.path}': {error}. Install its package, or put its module in {root}."
            ) from error
        if isinstance(found, Runnable):
            if self.args:
                raise InputError(f"'{self.path}' is already an object. Remove `args`, or import its class.")
        elif callable(found):
            try:
                found = found(**self.args)
            except Exception as error:
                raise InputError(
                    f"Could not make a tool from '{self.path}': {error}. Check `args`. "
                    "A plain function needs @langchain_core.tools.tool."
                ) from error
        self._adopt(found)

    def __getstate__(self) -> dict[Any, Any]:
        """A cluster's worker imports its own, since a tool may hold a connection or a lock."""
        return {**super().__getstate__(), "__pydantic_private__": {"_runnable": None, "_key": None}}

    async def run(self, given: ToolInput, around: ToolContext) -> Evidence:
        if self._runnable is None:
            await detached(partial(self.check, around))
        return await self._use(given.text)


class ObjectTool(_RunnableTool):
    """A LangChain tool, retriever or Runnable that the caller made."""

    @classmethod
    def wrap(cls, runnable: object, **settings: Any) -> Self:
        if isinstance(runnable, cls):  # the caller wrapped it, to give it settings
            return runnable
        tool = cls(**{"description": str(getattr(runnable, "description", "") or ""), **settings})
        tool._adopt(runnable)
        return tool

    async def run(self, given: ToolInput, around: ToolContext) -> Evidence:
        return await at_caller(self._use(given.text))
