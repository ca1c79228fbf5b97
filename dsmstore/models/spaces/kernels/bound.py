"""Placeholders. `models.spaces.binding` replaces them with code that it translates from a measure's SQL file."""
# mypy: ignore-errors

SUMS = 1  # how many overlap sums there are
RANKED = False  # whether a term reads ranks; row SUMS of the sums then counts the shared features so far
IN_LANES = True  # whether `add_term` is defined. It is not for a user's sums, whose terms may call any function
# Which words are the terms of the search. Where both are, each pair is summed once and scored both ways.
INDEXED_SEEK, STREAMED_SEEK = True, False


def terms(indexed_weight, streamed_weight, indexed_rank, streamed_rank, shared_rank):
    """What one shared feature adds to each sum."""
    return (0.0,)


def add_term(s, total, indexed_weight, streamed_weight):
    """Add one shared feature's part to sum number s, for a SIMD vector of words. Measures of ranks do not use it."""
    return total


def formula(for_indexed, sums, indexed_totals, i, streamed_totals):
    """Score the streamed word as an answer for indexed word i if `for_indexed`, and otherwise the other way round."""
    return 0.0
