"""The `search` tool."""

import sqlite3

from pydantic import Field

from moot.core.loop import detached
from moot.errors import InputError
from moot.tools.base import Evidence, Tool, ToolContext, ToolInput
from moot.tools.search.index import Index, model_name
from moot.tools.search.passages import cite
from moot.tools.search.ranking import DEPTH
from moot.tools.search.reading import SUFFIXES
from moot.workspace.folders import typed_path

_HOW = "Pass --docs FOLDER, or set `folder` in the tool's file."


class SearchTool(Tool):
    """Finds passages in a folder of Markdown, text and PDF files."""

    folder: str | None = Field(None, description="The documents, unless --docs names others.")
    top: int = Field(3, ge=1, le=DEPTH, description="Passages to return.")
    words: int = Field(80, ge=10, description="The most words in a passage.")
    min_similarity: float = Field(0.35, ge=-1, le=1, description="The least cosine for a match by meaning.")
    max_megabytes: float = Field(20, gt=0, description="Larger files are skipped.")

    def check(self, around: ToolContext) -> None:
        index = self._index(around)
        try:
            if not index.state():
                raise InputError(
                    f"'{index.folder}' has no readable documents. Add {', '.join(SUFFIXES)} files to it, "
                    "or pass another folder with --docs."
                )
            index.build(around.embeddings())
        except sqlite3.Error as error:
            raise InputError(
                f"The search index cannot be used ({error}). Delete {index.path}, and it is built again."
            ) from error
        except (PermissionError, NotADirectoryError) as error:
            raise InputError(
                f"The search index cannot be written ({error}). Set MOOT_HOME to a writable folder."
            ) from error

    def version(self, around: ToolContext) -> str:
        return f"{self._index(around).state()} {model_name(around.embeddings())}".strip()

    async def run(self, given: ToolInput, around: ToolContext) -> Evidence:
        def search() -> Evidence:
            return cite(
                self._index(around).search(given.text, self.top, around.embeddings(), self.min_similarity)
            )

        return await detached(search)

    def _index(self, around: ToolContext) -> Index:
        if around.docs is not None:
            folder = around.docs
        elif self.folder:
            folder = typed_path(self.folder, around.root)
        else:
            raise InputError(f"Search needs a folder of documents. {_HOW}")
        if not folder.is_dir():
            raise InputError(f"'{folder}' is not a folder. {_HOW}")
        return Index(folder.resolve(), around.home, self.words, self.max_megabytes)
