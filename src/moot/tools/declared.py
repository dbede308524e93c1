"""Tool files: a `type` and that type's settings."""

from importlib import import_module

from moot.errors import suggest
from moot.tools.base import Tool
from moot.workspace import Document, Workspace

_TYPES = {
    "code": ("code", "CodeTool"),
    "search": ("search", "SearchTool"),
    "web": ("web", "WebTool"),
    "wikipedia": ("web", "WikipediaTool"),
    "filter": ("filter", "FilterTool"),
    "langchain": ("langchain", "LangChainTool"),
}


def read_tool(workspace: Workspace, name: str) -> Tool:
    document = Document.read(workspace.find("tools", name))
    settings = dict(document.data)
    if not isinstance(kind := settings.pop("type", None), str) or (kind := kind.lower()) not in _TYPES:
        fault = "it has no `type`" if kind is None else f"unknown type '{kind}'"
        raise document.error(("type",), f"{fault}. {suggest(kind, _TYPES)}")
    module, attribute = _TYPES[kind]
    tool: Tool = document.validate(getattr(import_module(f"moot.tools.{module}"), attribute), settings)
    return tool
