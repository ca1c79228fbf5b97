"""Constants that the skip-gram kernel shares with the code that allocates its arrays."""

END = -1  # the token that closes a sentence
GROUP = 6  # input rows in a product
TILE = 3  # output rows in a product
