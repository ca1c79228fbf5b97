"""The methods that record what reviewers decide."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dsmstore.api.handle import Handle
from dsmstore.api.options import Argument, Encoding, Option
from dsmstore.arguments import Sheet
from dsmstore.errors import OutdatedError, UsageError
from dsmstore.reporting import listed, log

if TYPE_CHECKING:
    import polars as pl

    from dsmstore.decisions.recording import Change
    from dsmstore.decisions.standing import Decisions, Pair
    from dsmstore.storage.transaction import Transaction

LIKELY = 0.5  # hybrid's least score for a corrected parent to count as lying above the new one


class Reviews(Handle):
    def review(
        self,
        sheet: Annotated[
            Sheet | None, Argument("SHEET", "hyponym, hypernym and decision; - is standard input.", Path)
        ] = None,
        *,
        erase: Annotated[
            str | Sequence[str],
            Option("TERM", "Erase a term from the decisions and the saved taxonomy, for good. Repeatable.", list[str]),
        ] = (),
        encoding: Encoding = None,
    ) -> "pl.DataFrame":
        """Record a sheet's decisions, or print those of the store.

        A decision is accept, reject, same (synonyms), drop (not a term) or undo. You can also change a parent, write a
        new name under rename, or type a definition.

        In Python, `sheet` may also be a table, or a list of (hyponym, hypernym, decision). It returns all of the
        decisions that hold.

        Examples:
          dsmstore review wind review.xlsx
          dsmstore review wind | dsmstore review other-store -
        """
        if sheet is not None:
            self._record_sheet(sheet, encoding)
        if erase:
            self._erase([erase] if isinstance(erase, str) else erase)
        table = self.decisions().table()
        unused = [name for name in ("rename", "definition") if table[name].null_count == len(table)]
        return self._result(table.drop_columns(unused))

    def decisions(self) -> "Decisions":
        """The decisions that hold, as a value. Its `log` has all that were ever made, and `version` is their number."""
        with self._reading() as reader:
            return reader.decisions

    def decide(self, decisions: Iterable[Sequence[str]], *, version: int | None = None) -> "Change":
        """Record decisions as one action, and return what changed.

        Each is (term, parent, "accept" or "reject" or "move"), (term, synonym, "same" or "different"),
        (term, name, "rename"), (term, text, "define"), (term, "", "add" or "drop"), or (term, other or "", "undo").
        If you give the `version` that the reviewer saw, and the log has grown since, OutdatedError is raised.
        """
        from dsmstore.decisions.recording import checked_statement, record

        statements = [checked_statement(row, line) for line, row in enumerate(decisions, 1)]
        return self._record(lambda now, given: record(now, statements, "the decisions", given), version)

    def undo(self, action: int, *, version: int | None = None) -> "Change":
        """Take back a whole action, such as `Change.action`. To redo it, undo the action that this returns."""
        from dsmstore.decisions.recording import undo_action

        return self._record(lambda now, given: undo_action(now, action, given), version)

    def _record_sheet(self, given: Sheet, encoding: str | None) -> None:
        from dsmstore.decisions.recording import record
        from dsmstore.decisions.review import Review, corrections, given_edges
        from dsmstore.formats.files.written import note_written
        from dsmstore.formats.inputs.sheets import read_sheet

        sheet = read_sheet(given, self._session().resources, encoding)
        narrowed = self._likely(corrections(sheet))

        def recorded(now: "Decisions", edges: "list[Pair]") -> "Change":
            return record(now, Review(sheet, now, narrowed).statements(), sheet.name, edges + given_edges(sheet))

        change = self._record(recorded)
        log.info(change.summary() if change.action else f"{sheet.name} has no new decision.")
        is_text = isinstance(given, str | PathLike) and Path(given).suffix.lower() in (".csv", ".tsv")
        if is_text and sheet.has_only_decisions:  # a workbook may also hold comments, colours and other tabs
            note_written(Path(sheet.name))  # the store now has all that was typed, so the next sheet may replace it

    def _likely(self, pairs: "list[Pair]") -> "set[Pair]":
        if not pairs:
            return set()
        import pyarrow as pa

        from dsmstore.discovery.methods import choose
        from dsmstore.discovery.score import score

        table = pa.table(list(zip(*pairs, strict=True)), ["hyponym", "hypernym"])
        with self._reading() as reader:
            scores = score(reader, table, choose(reader, "hybrid"), quiet=True)["hybrid"].to_pylist()
        return {pair for pair, one in zip(pairs, scores, strict=True) if (one or 0) >= LIKELY}

    def _erase(self, terms: Sequence[str]) -> None:
        from dsmstore.decisions.erasing import log_without, taxonomy_without
        from dsmstore.decisions.log import write_log
        from dsmstore.storage.saved_taxonomy import write_saved

        with self._writing() as transaction, self._reading() as reader:
            entries, files = log_without(reader.decisions, terms), {}
            if reader.saved:
                files = write_saved(transaction, taxonomy_without(reader.saved, reader.decisions, terms))
            if entries == list(reader.decisions.log) and files == transaction.manifest.taxonomy:
                raise UsageError(f"No decision or saved concept names {listed(terms)}. Check the spelling.")
            manifest = replace(transaction.manifest, decisions=write_log(transaction, entries), taxonomy=files)
            transaction.commit(manifest, erases=True)
        self.refresh()
        log.info(f"Erased {listed(terms)}. `dsmstore vacuum` erases the earlier copies from the disk.")

    def _record(self, act: "Callable[[Decisions, list[Pair]], Change]", version: int | None = None) -> "Change":
        """Record one action. `act` is called with the current decisions and the user's edges in the saved taxonomy."""
        from dsmstore.decisions.log import write_log

        with self._writing() as transaction, self._reading() as reader:
            now, saved = reader.decisions, reader.saved
            if version not in (None, now.version):
                raise OutdatedError("Other decisions have been recorded meanwhile. Look at them, and decide again.")
            change = act(now, [edge[:2] for edge in saved.hierarchy.edges if edge.status == "given"] if saved else [])
            if change.action:
                transaction.commit(replace(transaction.manifest, decisions=write_log(transaction, change.after.log)))
                self.refresh()
                # Only the log has changed, so the next reader need not read these again.
                vars(self._reader()).update(decisions=change.after, saved=saved, language=reader.language)
        return change

    @contextmanager
    def _writing(self) -> Iterator["Transaction"]:
        """Take the writer's lock, and move to the latest commit, so that no other writer's work is lost."""
        from dsmstore.storage.transaction import writing

        with writing(self._folder) as transaction:
            if transaction.manifest != self._manifest:
                self.refresh()
            yield transaction
