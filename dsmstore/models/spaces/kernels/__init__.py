"""Compiled loops that find the features which words share, in place of a SQL join. Only `engines.native` reads them.

They hold no formula. Sums accumulate in doubles, as they do in SQL. Indices are unsigned in the inner loops,
where a signed one would be tested for being negative.
"""
