"""What `--background` may be: another store, or a thesaurus that takes the place of the lexicon."""

from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from dsmstore.discovery.reader import Reader

if TYPE_CHECKING:
    from dsmstore.models.prior.lexicon import Lexicon

Background: TypeAlias = "Reader | Lexicon"


def read_lexicon(path: Path, reader: Reader) -> "Lexicon":
    """Read a thesaurus in any format that `taxonomy --extend` takes, with its labels in the store's language."""
    import polars as pl

    from dsmstore.formats.thesauri.reading import read_thesaurus
    from dsmstore.models.prior.lexicon import Lexicon

    thesaurus = read_thesaurus(path, reader.session.resources, None, reader.language.tag, are_edges=True)
    concepts = [concept for concept in thesaurus.concepts if not concept.is_obsolete]
    synsets = {concept.label: synset for synset, concept in enumerate(concepts)}
    labels = [(synsets[one.label], label) for one in concepts for label in (one.name, *one.synonyms)]
    edges = [(synsets[one.label], synsets[parent]) for one in concepts for parent in one.broader if parent in synsets]
    return Lexicon.from_edges(
        pl.DataFrame(labels, {"synset": pl.Int32, "label": pl.String}, orient="row").unique(maintain_order=True),
        pl.DataFrame(edges, {"synset": pl.Int32, "parent": pl.Int32}, orient="row"),
        reader.language,
    )
