"""Search over the user's own folder."""

from moot.tools.search.tool import SearchTool

__all__ = ["SearchTool"]
