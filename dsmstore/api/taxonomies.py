"""The methods that arrange terms in a hierarchy, and record what reviewers decide."""

from __future__ import annotations

from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from dsmstore.api.terminologies import Terminologies
from dsmstore.arguments import Edges, Examples, Pathish, Sheet, Terms

if TYPE_CHECKING:
    import polars as pl

    from dsmstore.formats.thesauri.hierarchy import Hierarchy


class Taxonomies(Terminologies):
    def taxonomy(
        self,
        terms: Terms | None = None,
        *,
        root: str | None = None,
        extend: Edges | None = None,
        suggest: int | None = None,
        k: int | None = None,
        min_score: float | None = None,
        parents: int = 1,
        evidence: bool = False,
        examples: Examples | None = None,
        since: Sheet | None = None,
        undecided: bool = False,
        additions: bool = False,
        language: str | None = None,
        output: Pathish | BinaryIO | None = None,
        format: str | None = None,
        base_iri: str | None = None,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """The edges of a hierarchy of some terms, or of the store's own; with `suggest`, each term's best parents.

        `output`, a file or a binary stream, gets it in any of the command's formats. For a sheet or a table of terms,
        that table is returned.
        """
        from dsmstore.formats.files.destination import check_destination
        from dsmstore.formats.outputs.hierarchy import choose_form
        from dsmstore.formats.pages.notebook import tree_cell

        destination = Path(output) if isinstance(output, str | PathLike) else output
        form = choose_form(
            format,
            destination,
            base_iri=base_iri,
            suggest=suggest,
            evidence=evidence,
            additions=additions,
            is_partial=undecided or since is not None,
        )
        if isinstance(destination, Path):
            from dsmstore.taxonomy.review import refuse_unrecorded

            inputs = [terms, extend, since, *(examples if isinstance(examples, tuple) else [examples])]
            check_destination(destination, inputs)
            with self._reading() as reader:
                refuse_unrecorded(reader, destination, encoding)
        hierarchy = self.hierarchy(
            terms, root=root, extend=extend, suggest=suggest, k=k, min_score=min_score, parents=parents,
            evidence=form.has_evidence, examples=examples, since=since, undecided=undecided, language=language,
            space=space, embedding=embedding, encoding=encoding,
        )  # fmt: skip
        form = form.keeping(hierarchy.existing)
        if destination is not None:
            form.save(hierarchy, destination, self._session())
        is_tree = form.content not in ("sheet", "terms", "ranking")
        return self._result(form.table(hierarchy), partial(tree_cell, hierarchy) if is_tree else None)

    def hierarchy(
        self,
        terms: Terms | None = None,
        *,
        root: str | None = None,
        extend: Edges | None = None,
        suggest: int | None = None,
        k: int | None = None,
        min_score: float | None = None,
        parents: int = 1,
        evidence: bool = False,
        examples: Examples | None = None,
        since: Sheet | None = None,
        undecided: bool = False,
        language: str | None = None,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> Hierarchy:
        """What `taxonomy` builds, as a value: concepts, edges, and each term's `suggest` best parents."""
        from dsmstore.taxonomy import building, draft, inputs

        with self._reading(space, embedding) as reader, reader.session.resources.frugally():
            existing = inputs.read_existing(reader, extend, language, encoding)
            # A list is in the thesaurus's language, and the store's own terms are in the store's.
            rules, tag = inputs.choose_language(reader, language, None if terms is None else existing.language)
            if terms is None:
                concepts = inputs.own_concepts(reader, self._found_terms(), k)
            else:
                concepts = inputs.read_concepts(reader, terms, k, tag, encoding)
            request = draft.Request(
                terms=concepts,
                are_listed=terms is not None,
                language=rules,
                tag=tag,
                root=root and " ".join(root.split()),
                existing=existing,
                examples=inputs.read_examples(reader, examples, encoding),
                min_score=min_score,
                parents=parents,
                suggest=suggest,
                evidence=evidence,
            )
            hierarchy = building.build(reader, request)
            return (
                inputs.for_review(reader, hierarchy, since, encoding) if undecided or since is not None else hierarchy
            )

    def review(self, sheet: Sheet | None = None, *, encoding: str | None = None) -> pl.DataFrame:
        """Record a file, a table, or a list of (hyponym, hypernym, decision). Gives all of the store's decisions."""
        from dsmstore.storage.decisions import decision_table

        if sheet is not None:
            from dsmstore.formats.inputs.sheets import read_sheet
            from dsmstore.taxonomy.review import narrowing, record

            name, rows = read_sheet(sheet, self._session().resources, encoding)
            with self._reading() as reader, reader.session.resources.frugally():
                narrowed = narrowing(reader, rows)
            record(self._folder, name, rows, narrowed)
            self.refresh()
        with self._reading() as reader:
            return self._result(decision_table(reader.decisions))
