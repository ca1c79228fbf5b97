"""The memory that a taxonomy needs."""

from collections.abc import Sequence

from dsmstore.discovery.reader import Reader
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.reporting import counted
from dsmstore.taxonomy.ranking import MOST_EXAMPLES

# Measured as resident memory. A child is a term that is placed or learned from.
BYTES_PER_LABEL, BYTES_PER_LETTER, BYTES_PER_CHILD, BYTES_PER_STORED_WORD = 2800, 20, 15_000, 600
PRIOR_BYTES_PER_CONCEPT = 8000
ENCODER_BYTES, ENCODED_COPIES = 250_000_000, 3


def require_room(reader: Reader, terms: Sequence[Concept], existing: Sequence[Concept], prior: bool) -> None:
    """Refuse a job that would not fit in the memory limit, before the work begins."""
    concepts, embedding = [*terms, *existing], reader.embedding
    needed = BYTES_PER_STORED_WORD * reader.space.files["words"].rows
    needed += BYTES_PER_LABEL * sum(len(concept.labels) + len(concept.translations) for concept in concepts)
    needed += BYTES_PER_LETTER * sum(len(concept.definition or "") for concept in concepts)
    needed += BYTES_PER_CHILD * (len(terms) + min(MOST_EXAMPLES, len(existing)))
    if prior:
        needed += PRIOR_BYTES_PER_CONCEPT * len(concepts)
    if embedding.exists:
        needed += 4 * embedding.require().dimensions * len(concepts)
    if (encoded := embedding.encoded) is not None:
        needed += ENCODER_BYTES + ENCODED_COPIES * 4 * encoded.require().dimensions * len(concepts)
    reader.session.resources.require(needed, f"A taxonomy of {counted(len(concepts), 'concept')}")
