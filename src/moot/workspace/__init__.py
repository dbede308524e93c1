"""A user's files, laid over the built-in library."""

from moot.workspace.agents import Agent
from moot.workspace.documents import Document
from moot.workspace.folders import FOLDERS, Workspace
from moot.workspace.prompts import Prompts
from moot.workspace.settings import EMBEDDED, Endpoint, Settings
from moot.workspace.validation import Strict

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
