"""What spelling says about words: their singulars, heads, inner words and endings."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.corpus.language import FUNCTION_WORDS, NAMES, Language
from dsmstore.corpus.plurals import places_in, possible_singulars
from dsmstore.discovery.evidence import Reader
from dsmstore.discovery.hybrid.joining import SOURCES, step
from dsmstore.discovery.hybrid.matrices import Matrix, matrix
from dsmstore.discovery.hybrid.pieces import pieces_of
from dsmstore.engines.duck import Session
from dsmstore.engines.scripts import compose
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table, to_texts

TAIL_LETTERS = range(4, 21)


def recorded_language(reader: Reader) -> str | None:
    """The code of the built-in language that the store's text was read in."""
    recipes = [embedding.recipe for embedding in reader.manifest.embeddings.values()]
    names = [source.options.get("language_name") for source in reader.manifest.sources]
    names += [recipe.get("language") for recipe in recipes]
    return next((NAMES.get(name, name) for name in map(str, names) if name in [*NAMES, *NAMES.values()]), None)


class Words:
    """The table `joined_words` as arrays. The first `stored` are the store's; the rest have only been asked for.

    Nothing that is worked out for a stored word depends on the rest, so a score never depends on the batch.
    """

    def __init__(self, session: Session, language: Language, stored: int) -> None:
        self.session, self.language, self.stored = session, language, stored
        ids = ", ".join(f"coalesce({name}_id, -1) AS {name}" for name in SOURCES)
        table = session.arrow(f"""
            SELECT word, key, coalesce(pos, 'n') AS pos, coalesce(pos, 'n') = 'n' AS noun, word = lower(word) AS lower,
                {ids}
            FROM joined_words ORDER BY word_id
        """)
        self.size, self.shape = len(table), (len(table), len(table))
        self.texts, self.keys = table["word"].combine_chunks(), table["key"].combine_chunks()
        self.space_id, self.vector_id, self.isa_id = (to_numpy(table[name]) for name in SOURCES)
        self.is_noun, self.is_stored = to_numpy(table["noun"]), np.arange(self.size) < stored
        self.pos = places_in(table["pos"].combine_chunks(), to_texts(list("nvjr")))
        # Of the words with one key, a piece of text means a stored noun in lower case, if there is one.
        self._preferred = np.argsort(4 * ~self.is_stored + 2 * ~self.is_noun + ~to_numpy(table["lower"]), kind="stable")
        self._preferred_keys = self.keys.take(to_arrow(self._preferred))
        self.singular = self._singulars(self.keys, np.arange(self.size))
        self.singular = np.where(self.is_noun, self.singular[self.singular], np.arange(self.size))
        self.heads, self.inner = self._pieces()

    def owners(self, ids: Array) -> Array:
        """For each id of one source, the word that stands for it in an answer."""
        words = self._preferred[ids[self._preferred] >= 0][::-1]
        owners = np.zeros(ids.max(initial=-1) + 1, np.int64)
        owners[ids[words]] = words
        return owners

    def as_term(self, words: Array) -> Array:
        """A plural that the store lacks takes its singular's evidence."""
        return np.where(self.is_stored[words], words, self.singular[words])

    def tails(self, terms: Array) -> Matrix:
        """The stored words that end each term's last word, as `hormone` ends `neurohormone`. Longer is surer."""
        rows, letters = np.repeat(np.arange(len(terms)), len(TAIL_LETTERS)), np.tile(TAIL_LETTERS, len(terms))
        last = pc.replace_substring_regex(self.keys.take(to_arrow(terms)), "^.*[ -]", "")
        texts = pa.concat_arrays([pc.utf8_slice_codeunits(last, -size) for size in TAIL_LETTERS])
        found = self._find(texts).reshape(len(TAIL_LETTERS), len(terms)).T.ravel()
        kept = (found >= 0) & (found < self.stored) & (to_numpy(pc.utf8_length(last))[rows] >= letters + 2)
        sureness = np.minimum(1, (letters[kept] - 3) / 4)
        return matrix(rows[kept], self.singular[found[kept]], (len(terms), self.size), sureness)

    def forms(self, terms: Array, others: Array) -> tuple[Matrix, Matrix, pa.Array]:
        """The endings and inner words that terms share with others: terms by forms, forms by words, and the forms."""
        session = self.session
        for name, ids in (("term_keys", terms), ("other_keys", others)):
            session.attach(name, to_table(word_id=np.arange(len(ids)), key=self.keys.take(to_arrow(ids))))
        session.keep("term_forms", compose(step("word_forms"), word_keys="FROM term_keys"))
        listing = "SELECT form, row_number() OVER (ORDER BY form) - 1 AS form_id FROM term_forms GROUP BY form"
        session.keep("forms", listing)
        cells = "SELECT word_id, form_id FROM ({}) JOIN forms USING (form)"
        rows, own = map(to_numpy, session.arrow(cells.format("FROM term_forms")).columns)
        of_others = compose(step("word_forms"), word_keys="FROM other_keys")
        places, shared = map(to_numpy, session.arrow(cells.format(of_others)).columns)
        names = session.arrow("SELECT form FROM forms ORDER BY form_id").column(0).combine_chunks()
        return (
            matrix(rows, own, (len(terms), len(names))),
            matrix(shared, others[places], (len(names), self.size)),
            names,
        )

    def end_alike(self, terms: Array, others: Array) -> Array:
        """Whether each term has the last four letters of any of the others."""
        own, theirs = (pc.utf8_slice_codeunits(self.keys.take(to_arrow(ids)), -4) for ids in (terms, others))
        return to_numpy(pc.is_in(own, theirs))

    @cached_property
    def is_phrase(self) -> Array:
        return to_numpy(pc.match_substring(self.keys, " "))

    def _find(self, texts: pa.Array) -> Array:
        # The texts are the fewer, so they are the side that is hashed.
        distinct = texts.dictionary_encode()
        words = np.full(len(distinct.dictionary) + 1, -1)
        words[places_in(self._preferred_keys, distinct.dictionary)[::-1]] = self._preferred[::-1]
        return np.asarray(words[to_numpy(distinct.indices)])

    def _singulars(self, texts: pa.Array, otherwise: Array) -> Array:
        """The stored noun that each text is the plural of."""
        result, guesses = otherwise.copy(), list(possible_singulars(texts, self.language))[::-1]
        if guesses:
            places, found = (
                np.concatenate([p for p, _ in guesses]),
                self._find(pa.concat_arrays([t for _, t in guesses])),
            )
            fit = (found >= 0) & (found < self.stored) & self.is_noun[found]
            result[places[fit]] = found[fit]
        return result

    def _pieces(self) -> tuple[Matrix, Matrix]:
        """Each word's heads, and the stored words inside it."""
        owners, texts, is_head = pieces_of(self.keys, self.language)
        pieces = texts.dictionary_encode()
        found = self._find(pieces.dictionary)
        found = self._singulars(pieces.dictionary, found)
        found[self.language.listed(pieces.dictionary, *FUNCTION_WORDS)] = -1
        found = found[to_numpy(pieces.indices)]
        fit = (found >= 0) & (found != self.singular[owners]) & (found != owners)
        heads, inner = fit & is_head, fit & ~is_head & (found < self.stored)
        return matrix(owners[heads], found[heads], self.shape).sign(), matrix(owners[inner], found[inner], self.shape)
