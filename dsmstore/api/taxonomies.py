"""The methods that arrange terms in a hierarchy."""

from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

from dsmstore.api.options import (
    Background,
    Embedding,
    Encoding,
    Evidence,
    Flag,
    LabelLanguage,
    Option,
    Prior,
    Root,
    Space,
    TermCount,
    keywords,
)
from dsmstore.api.saving import Saving
from dsmstore.arguments import Edges, Examples, Pathish, Sheet, Terms
from dsmstore.errors import UsageError, check_range
from dsmstore.reporting import counted, log

if TYPE_CHECKING:
    import polars as pl

    from dsmstore.formats.outputs.hierarchy import Form
    from dsmstore.formats.thesauri.hierarchy import Hierarchy
    from dsmstore.taxonomy.settling import Proposal

FORMATS = (
    "tree, sheet (.csv, .xlsx), skos (.ttl, .rdf), owl, obo, terms, dot, html, "
    "or the edges as table, tsv, csv, xlsx, jsonl or parquet."
)


class Taxonomies(Saving):
    def taxonomy(
        self,
        terms: Annotated[
            Terms | None,
            Option("FILE", "The terms to arrange; - is standard input. By default, the store's best.", Path),
        ] = None,
        *,
        root: Root = None,
        categories: Annotated[
            Terms | None, Option("FILE", "Your own top concepts, to sort the terms under.", Path)
        ] = None,
        extend: Annotated[
            Edges | None, Option("FILE", "Add the terms to a thesaurus: SKOS, OWL, OBO or a table.", Path)
        ] = None,
        suggest: Annotated[int | None, Option("K", "Give each term's K best parents instead.")] = None,
        k: TermCount = None,
        min_score: Annotated[
            float | None, Option("X", "The least score of an edge. The default depends on the job.")
        ] = None,
        parents: Annotated[int, Option("N", "The most parents that a term may have.")] = 1,
        evidence: Evidence = False,
        examples: Examples | None = None,
        since: Annotated[
            Sheet | None, Option("SHEET", "Only the terms that are new or have moved since this sheet.", Path)
        ] = None,
        undecided: Annotated[bool, Flag("Only the terms that have no accepted parent.")] = False,
        accepted_only: Annotated[bool, Flag("Only the edges and concepts that were reviewed.")] = False,
        additions: Annotated[bool, Flag("With --extend, write only what is added.")] = False,
        save: Annotated[bool, Flag("Keep the result in the store, for SQL, exports, tag and later runs.")] = False,
        language: LabelLanguage = None,
        prior: Prior = True,
        background: Background = None,
        output: Pathish | BinaryIO | None = None,
        format: Annotated[str | None, Option("F", FORMATS)] = None,
        base_iri: Annotated[
            str | None, Option("IRI", "What the IRIs of new concepts start with. By default, urn:taxonomy:")
        ] = None,
        new_ids: Annotated[
            str | None, Option("RANGE", "Number new concepts from a range, such as ENVO:03600000-03600999.")
        ] = None,
        space: Space = None,
        embedding: Embedding = None,
        encoding: Encoding = None,
    ) -> "pl.DataFrame":
        """Arrange terms in a hierarchy, or add them to a thesaurus.

        Each term goes under its nearest parent, and the decisions of earlier reviews are obeyed. Unless you give a
        root, categories or a thesaurus, a top level is added. A terminal gets a tree,
        a pipe the edges as TSV, and a .csv or .xlsx file a sheet to review.

        In Python, it returns the edges or, with `suggest`, each term's best parents. `output`, a file or a binary
        stream, gets the hierarchy in any format. If that is a sheet or a table of terms, that table is returned.

        Examples:
          dsmstore taxonomy wind -o review.xlsx
          dsmstore taxonomy medical --terms terms.csv --root disease -o terms.ttl
          dsmstore taxonomy shop --terms products.csv --categories departments.txt
          dsmstore taxonomy physics --terms new.csv --extend physh.ttl -o extended.ttl
        """
        from dsmstore.formats.files.destination import check_destination
        from dsmstore.formats.outputs.hierarchy import choose_form
        from dsmstore.formats.pages.notebook import tree_cell

        destination = Path(output) if isinstance(output, str | PathLike) else output
        form = choose_form(
            format,
            destination,
            base_iri=base_iri,
            new_ids=new_ids,
            suggest=suggest,
            evidence=evidence,
            additions=additions,
            is_partial=undecided or since is not None,
        )
        if save and suggest is not None:
            raise UsageError("--suggest chooses no parents, so there is nothing to save. Leave out one of the two.")
        if isinstance(destination, Path):
            example_files = examples if isinstance(examples, tuple) else [examples]
            check_destination(destination, [terms, categories, extend, background, since, *example_files])
        evidence = form.has_evidence
        hierarchy = self.hierarchy(terms, **keywords(self.hierarchy, locals()))
        form = self._completed(form, hierarchy, is_partial=undecided or since is not None)
        if destination is not None:
            form.save(hierarchy, destination, self._session())
        is_tree = form.content not in ("sheet", "terms", "ranking")
        return self._result(form.table(hierarchy), partial(tree_cell, hierarchy, **form.page) if is_tree else None)

    def _completed(self, form: "Form", hierarchy: "Hierarchy", is_partial: bool = False) -> "Form":
        """Add what an output needs from the store: a sheet lists its decisions, and a page searches in its language."""
        form, decisions = form.keeping(hierarchy.existing), self.decisions()
        if form.content == "sheet" and not is_partial:
            shown = [edge[:2] for edge in hierarchy.edges if edge.status == "accepted"]
            return replace(form, decided=decisions.table(besides=shown).to_pylist())
        title = f"Taxonomy of {hierarchy.root or self._folder.absolute().name}"
        return replace(form, page={"title": title, "language": decisions.language})

    def hierarchy(
        self,
        terms: Terms | None = None,
        *,
        root: str | None = None,
        categories: Terms | None = None,
        extend: Edges | None = None,
        suggest: int | None = None,
        k: int | None = None,
        min_score: float | None = None,
        parents: int = 1,
        evidence: bool = False,
        examples: Examples | None = None,
        since: Sheet | None = None,
        undecided: bool = False,
        accepted_only: bool = False,
        additions: bool = False,
        save: bool = False,
        language: str | None = None,
        prior: bool = True,
        background: Pathish | None = None,
        base_iri: str | None = None,
        new_ids: str | None = None,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> "Hierarchy":
        """Return what `taxonomy` builds, as a value."""
        from dsmstore.taxonomy import building, inputs, saving, settling

        evidence = evidence or save  # later sheets show the saved edges, with their reasons
        proposal, is_ranking = self.proposal(terms, **keywords(self.proposal, locals())), suggest is not None
        with self._reading() as reader:
            hierarchy = settling.settle(proposal, reader.decisions)
            total = counted(len(hierarchy.by_label), "concept")
            if accepted_only:
                hierarchy = hierarchy.accepted_only()
            elif not is_ranking:
                building.note_result(hierarchy)
            if save or (reader.saved and extend is None):
                is_whole = extend is None and not additions and not is_ranking
                run = saving.Run(proposal, base_iri, new_ids, accepted_only)
                hierarchy = self._with_saved(run, hierarchy, is_whole, save)
            if accepted_only:
                log.info(f"Kept the {len(hierarchy.by_label):,} of {total} that were reviewed or given.")
            if undecided or since is not None:
                return inputs.for_review(reader, hierarchy, since, encoding)
            return hierarchy

    def proposal(
        self,
        terms: Terms | None = None,
        *,
        root: str | None = None,
        categories: Terms | None = None,
        extend: Edges | None = None,
        suggest: int | None = None,
        k: int | None = None,
        min_score: float | None = None,
        parents: int = 1,
        evidence: bool = False,
        examples: Examples | None = None,
        language: str | None = None,
        prior: bool = True,
        background: Pathish | None = None,
        space: str | None = None,
        embedding: str | None = None,
        encoding: str | None = None,
    ) -> "Proposal":
        """Rank the possible parents of each term, which is the slow part of `taxonomy`.

        `dsmstore.taxonomy.settling.settle(proposal, store.decisions())` then gives the hierarchy. That is quick, so a
        tool for review can repeat it after every decision.
        """
        from dsmstore.engines.native import expecting
        from dsmstore.formats.thesauri.concepts import Concept
        from dsmstore.taxonomy import building, inputs, saving
        from dsmstore.taxonomy.request import Request

        if terms is not None and k is not None:
            raise UsageError("-k says how many of the store's own terms to take. Leave out -k or --terms.")
        check_range("-k", k or 0, 0, 10**9)
        with (
            self._reading(space, embedding) as reader,
            self._background(background, reader) as other,
            expecting("taxonomy", reader.session.resources),
        ):
            existing, orphans = inputs.read_existing(reader, extend, language, encoding), list[Concept]()
            taken = None
            if extend is None and categories is None and reader.saved:
                existing, orphans = saving.starting_point(reader.saved, reader.decisions)
                taken = saving.terms_taken(reader)
            # A list is in the thesaurus's language, and the store's own terms are in the store's.
            rules, tag = inputs.choose_language(reader, language, None if terms is None else existing.language)
            if terms is None:  # -k includes the terms that were saved from this text, so a repeated run adds none
                wanted = k if taken is None else max(0, (k or 0) - taken)
                concepts = inputs.own_concepts(reader, wanted, existing, None if language else tag)
            else:
                concepts = inputs.read_concepts(reader, terms, tag, encoding)
            request = Request(
                terms=orphans + concepts,
                are_listed=terms is not None,
                language=rules,
                tag=tag,
                root=root and " ".join(root.split()),
                categories=inputs.read_categories(reader, categories, tag, encoding),
                existing=existing,
                examples=inputs.read_examples(reader, examples, encoding),
                background=other,
                prior=prior,
                min_score=min_score,
                parents=parents,
                suggest=suggest,
                evidence=evidence,
            )
            taken = (taken or 0) + len(concepts) if terms is None and k != 0 else None
            return replace(building.propose(reader, request), taken=taken)
