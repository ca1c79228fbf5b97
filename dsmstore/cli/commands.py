"""The list of commands, in the order of --help. A name with a space in it belongs to a group."""

import dsmstore
from dsmstore import Store
from dsmstore.cli import handlers
from dsmstore.cli.demo import demo
from dsmstore.cli.deriving import Command
from dsmstore.cli.sql import sql
from dsmstore.cli.ui import ui

GROUPS = {"vectors": "Import, export and derive dense vectors.", "evaluate": "Compare answers with gold data."}
COMMANDS = {
    "demo": Command(demo),
    "build": Command(dsmstore.build),
    "ingest": Command(dsmstore.ingest),
    "extract": Command(dsmstore.extract),
    "train": Command(dsmstore.train),
    "terms": Command(Store.terms),
    "synonyms": Command(Store.synonyms),
    "space": Command(Store.space, handlers.space),
    "score": Command(Store.score, handlers.score),
    "discover": Command(Store.discover, handlers.discover),
    "explain": Command(Store.explain, handlers.explain),
    "taxonomy": Command(Store.taxonomy, handlers.taxonomy),
    "review": Command(Store.review, handlers.review),
    "tag": Command(Store.tag, handlers.tag),
    "ui": Command(ui),
    "sql": Command(Store.sql, sql),
    "export": Command(Store.export),
    "measures": Command(dsmstore.measures, handlers.measures),
    "info": Command(Store.info),
    "remove": Command(Store.remove),
    "check": Command(Store.check),
    "vacuum": Command(Store.vacuum),
    "vectors import": Command(dsmstore.import_vectors),
    "vectors export": Command(Store.export_vectors),
    "vectors encode": Command(Store.encode),
    "vectors svd": Command(Store.svd),
    "vectors retrofit": Command(Store.retrofit),
    "vectors drop": Command(Store.drop_vectors),
    "evaluate bless": Command(Store.evaluate_bless),
    "evaluate pairs": Command(Store.evaluate_pairs),
    "evaluate semeval": Command(dsmstore.evaluate_semeval),
    "evaluate terms": Command(dsmstore.evaluate_terms),
    "evaluate taxonomy": Command(dsmstore.evaluate_taxonomy),
    "evaluate categories": Command(dsmstore.evaluate_categories),
    "evaluate placement": Command(dsmstore.evaluate_placement),
}
