"""The memory that a taxonomy needs, and the work that is done ahead where there is plenty."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.similarity import BYTES_PER_WORD
from dsmstore.discovery.reader import Reader
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.reporting import counted
from dsmstore.resources import AMPLE_MEMORY, Resources
from dsmstore.taxonomy.ranking import MOST_EXAMPLES

Result = TypeVar("Result")

# Measured as resident memory. A child is a term that is placed or learned from.
BYTES_PER_LABEL, BYTES_PER_LETTER, BYTES_PER_CHILD = 2800, 20, 15_000
ENCODER_BYTES, ENCODED_COPIES = 250_000_000, 3


def require_room(reader: Reader, terms: Sequence[Concept], existing: Sequence[Concept]) -> None:
    """Refuse, before hybrid's index is read, a job in which that and the concepts would not fit."""
    indexed, embedding = reader.manifest.hybrid, reader.embedding
    words = indexed["joined"].rows if indexed else reader.evidence(Hybrid).index.stored
    concepts = [*terms, *existing]
    texts = sum(len(concept.synonyms) + len(concept.translations) + 1 for concept in concepts)
    letters = sum(len(concept.definition or "") for concept in concepts)
    children = len(terms) + min(MOST_EXAMPLES, len(existing))
    needed = BYTES_PER_WORD * words + BYTES_PER_LABEL * texts + BYTES_PER_LETTER * letters + BYTES_PER_CHILD * children
    if embedding.exists:
        needed += 4 * embedding.require().dimensions * len(concepts)
    if (encoded := embedding.encoded) is not None:
        needed += ENCODER_BYTES + ENCODED_COPIES * 4 * encoded.require().dimensions * len(concepts)
    reader.session.resources.require(needed, f"A taxonomy of {counted(len(concepts), 'concept')}")


@contextmanager
def ahead(resources: Resources, work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Gives a function that has the result of `work`. With a core and memory to spare, that starts now."""
    if resources.threads == 1 or resources.memory < AMPLE_MEMORY:
        yield work
        return
    with ThreadPoolExecutor(1) as aside:
        yield aside.submit(work).result
