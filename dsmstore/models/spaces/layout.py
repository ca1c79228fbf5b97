"""The shapes that the kernels and their callers must agree on, since kernels check no bounds."""

SCRAMBLER = 0x9E3779B97F4A7C15  # 2⁶⁴ over the golden ratio
SLOTS_PER_FEATURE = 8  # in the hash table of a word that is scored in pairs, before rounding up to a power of two

# The inverted index.
KEY, START, ROW = ENTRY_FIELDS = range(3)
MARK_BITS = 5  # a bucket has 32 marks
DENSE_SPEED = 6  # a dense row is added about this many times as fast, for each word, as a posting list is
AHEAD = 24  # how many entries early one is sent for
