"""Find hypernyms from how words are used, and query the evidence in SQL."""

from dsmstore.api.functions import (
    evaluate_categories,
    evaluate_placement,
    evaluate_semeval,
    evaluate_taxonomy,
    evaluate_terms,
    measures,
    spark,
)
from dsmstore.api.opening import Store, build, extract, import_vectors, ingest, open, train
from dsmstore.errors import (
    DamagedStoreError,
    DsmError,
    InputError,
    OutdatedError,
    QueryError,
    ServiceError,
    StoreError,
    UsageError,
)

__version__ = "0.3.0"
__all__ = [
    "DamagedStoreError",
    "DsmError",
    "InputError",
    "OutdatedError",
    "QueryError",
    "ServiceError",
    "Store",
    "StoreError",
    "UsageError",
    "build",
    "evaluate_categories",
    "evaluate_placement",
    "evaluate_semeval",
    "evaluate_taxonomy",
    "evaluate_terms",
    "extract",
    "import_vectors",
    "ingest",
    "measures",
    "open",
    "spark",
    "train",
]
