"""What every tool is: settings from a file in tools/, and one function from input to evidence."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from moot.core.json import JsonObject
from moot.workspace import Strict

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings


@dataclass(frozen=True)
class ToolContext:
    """What a run offers its tools."""

    root: Path  # the workspace, from which relative paths in a tool file start
    home: Path  # where indexes are kept
    docs: Path | None = None
    unsandboxed: bool = False
    embeddings: Callable[[], "Embeddings | None"] = lambda: None  # slow the first time


@dataclass(frozen=True)
class ToolInput:
    text: str
    tests: str | None = None  # the task's visible tests


@dataclass(frozen=True)
class Evidence:
    passed: bool
    text: str  # what later nodes are shown
    score: float = 0.0  # from 0 to 1, for `select`
    output: str | None = None  # a bare result, to compare with an answer
    replacement: str | None = None  # the input, mended
    broken: bool = False  # the tool itself failed, so this says nothing of the input and is not stored
    data: JsonObject = field(default_factory=dict)


class Tool(Strict):
    description: str = ""
    timeout: float = Field(60, gt=0, description="Seconds for one use.")

    def check(self, around: ToolContext) -> None:
        """Runs before any call. Raises InputError, with the fix, if the tool cannot work here."""

    def version(self, around: ToolContext) -> str:
        """Whatever decides its results beside its settings and input, such as the documents' state."""
        return ""

    @abstractmethod
    async def run(self, given: ToolInput, around: ToolContext) -> Evidence:
        """The caller enforces `timeout` and turns any exception into broken evidence."""
