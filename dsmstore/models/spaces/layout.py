"""The shapes that the kernels and their callers must agree on, since kernels check no bounds."""

SCRAMBLER = 0x9E3779B97F4A7C15  # 2⁶⁴ over the golden ratio
SLOTS_PER_FEATURE = 8  # in the hash table of a word that is scored in pairs, before rounding up to a power of two

# The inverted index. An entry is three numbers: the key, and then START and ROW for a common feature, or WORD and
# WEIGHT for one posting of a rare feature.
COMMON, RARE = range(2)  # the tiers
KEY, START, ROW = ENTRY_FIELDS = range(3)
WORD, WEIGHT = START, ROW
MARK_BITS = 5  # a bucket has 32 marks
LINE = 16  # 32-bit cells in a cache line
# A posting list is cut into pieces, each of so many postings in so many cells: the weights, the words (two in a cell),
# and then any rank. Where ranks are read, even the rarest features have lists, so a piece is one posting.
PIECE, RANKED_PIECE = (10, LINE), (1, 3)
DENSE_SPEED = 6  # a dense row is added about this many times as fast, for each word, as a posting list is
AHEAD = 24  # how many steps before its use a value is prefetched
