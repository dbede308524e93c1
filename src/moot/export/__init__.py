"""A graph in other forms."""

from moot.export.mermaid import mermaid
from moot.export.python import python

FORMATS = {"mermaid": mermaid, "python": python}

__all__ = ["FORMATS", "mermaid", "python"]
