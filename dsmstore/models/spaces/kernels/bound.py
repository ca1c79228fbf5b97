"""Stand-ins for what `models.spaces.binding` translates from the SQL files."""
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
    """The same for sum s alone, added to its total in lanes. It is not used where RANKED."""
    return total


def formula(for_indexed, sums, indexed_totals, i, streamed_totals):
    """The score of the streamed word as a candidate for indexed word i, or else of i for it."""
    return 0.0
