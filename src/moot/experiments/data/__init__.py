"""Questions from a user's table or a built-in source."""

from moot.experiments.data.reading import read_data
from moot.experiments.data.rows import Row
from moot.experiments.data.sources import SOURCES
from moot.experiments.data.spec import DataSpec
from moot.experiments.data.tables import table_rows

__all__ = ["SOURCES", "DataSpec", "Row", "read_data", "table_rows"]
