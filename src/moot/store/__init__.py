"""The run store: the source of truth for calls and runs."""

from moot.store.connection import STORE_VARIABLE, StoreAway
from moot.store.database import Store
from moot.store.runs import StoredRun

__all__ = ["STORE_VARIABLE", "Store", "StoreAway", "StoredRun"]
