"""What the skip-gram kernel and its callers must agree on, since it checks no bounds."""

END = -1  # the token that closes a sentence
GROUP = 6  # input rows in a product
TILE = 3  # output rows in a product
