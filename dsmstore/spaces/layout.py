"""The shapes that the kernels and their callers must agree on, since kernels check no bounds."""

HEAP_HEAD = 2  # a row of a heap is a score and an id, and then the sums
SLOT_FIELDS = 3  # a slot of the table of features is a feature, and two numbers that locate its postings
# The hash table of a word that is scored in pairs. Its size is a power of two.
LEAST_SLOTS, SLOTS_PER_FEATURE, MARKS_PER_SLOT = 16, 4, 8
