"""Find hypernyms from how words are used, and query the evidence in SQL."""

from dsmstore.errors import DamagedStoreError, DsmError, InputError, QueryError, StoreError, UsageError
from dsmstore.store import Store, extract, ingest, measures, open

__version__ = "0.1.0"
__all__ = [
    "DamagedStoreError",
    "DsmError",
    "InputError",
    "QueryError",
    "Store",
    "StoreError",
    "UsageError",
    "extract",
    "ingest",
    "measures",
    "open",
]
