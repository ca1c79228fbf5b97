"""Find hypernyms from how words are used, and query the evidence in SQL."""

from dsmstore.errors import DamagedStoreError, DsmError, InputError, QueryError, ServiceError, StoreError, UsageError
from dsmstore.store.functions import evaluate_semeval, measures, spark
from dsmstore.store.opening import Store, extract, import_vectors, ingest, open, train

__version__ = "0.1.0"
__all__ = [
    "DamagedStoreError",
    "DsmError",
    "InputError",
    "QueryError",
    "ServiceError",
    "Store",
    "StoreError",
    "UsageError",
    "evaluate_semeval",
    "extract",
    "import_vectors",
    "ingest",
    "measures",
    "open",
    "spark",
    "train",
]
