"""Evaluates a formula from a SQL file on NumPy columns."""

from collections.abc import Iterable, Mapping

import numpy as np

from dsmstore.engines.duck import Session
from dsmstore.engines.scripts import names_in
from dsmstore.engines.translate import ARRAY_FUNCTIONS, to_python


class Formula:
    """A SQL expression as a function of columns. NumPy runs plain arithmetic, and DuckDB runs anything else."""

    def __init__(self, session: Session, expression: str, columns: Iterable[str]) -> None:
        self._session, self._expression = session, expression
        self.reads = [name for name in columns if name in names_in(expression)]
        source = to_python(session, expression, {name: f"columns[{name!r}]" for name in self.reads})
        self.is_arithmetic = source is not None
        self._function = eval(f"lambda columns: {source}", {"np": np, **ARRAY_FUNCTIONS})

    def __call__(self, columns: Mapping[str, np.ndarray], rows: int) -> np.ndarray:
        """Return the formula's value for each row. NULL, and any result that is not finite, becomes NaN."""
        if self.is_arithmetic:
            with np.errstate(all="ignore"):
                values = self._function(columns) if self.reads else np.full(rows, self._function(columns))
        else:
            values = self._by_sql(columns, rows)
        return np.where(np.isfinite(values), values, np.nan)

    def _by_sql(self, columns: Mapping[str, np.ndarray], rows: int) -> np.ndarray:
        from dsmstore.formats.arrays import to_numpy, to_table

        given = to_table(dsm_row=np.arange(rows), **{name: columns[name] for name in self.reads})
        query = f"SELECT coalesce(({self._expression})::DOUBLE, 'nan') FROM dsm_given ORDER BY dsm_row"
        return to_numpy(self._session.query(query, dsm_given=given).column(0))
