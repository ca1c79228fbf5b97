"""Constants that the skip-gram kernel shares with the code that allocates its arrays."""

END = -1  # the token that closes a sentence
GROUP, TILE = 6, 3  # the kernel multiplies this many input vectors by this many output vectors at once
