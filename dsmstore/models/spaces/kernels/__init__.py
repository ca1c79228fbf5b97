"""Loops that stand in for the feature join. `engines.native` compiles them, and nothing imports them.

They hold no formula. Sums accumulate in doubles, as they do in SQL. Indices are unsigned in the inner loops,
where a signed one would be tested for being negative.
"""
