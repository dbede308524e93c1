"""A user's files, laid over the built-in library."""

from moot.workspace.agents import Agent
from moot.workspace.documents import Document, Strict
from moot.workspace.folders import FOLDERS, Workspace
from moot.workspace.prompts import Prompts
from moot.workspace.settings import EMBEDDED, Endpoint, Settings

__all__ = [
    "EMBEDDED",
    "FOLDERS",
    "Agent",
    "Document",
    "Endpoint",
    "Prompts",
    "Settings",
    "Strict",
    "Workspace",
]
