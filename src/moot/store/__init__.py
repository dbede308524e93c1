"""The run store: the source of truth for calls and runs."""

from moot.store.database import Store, StoredRun

__all__ = ["Store", "StoredRun"]
