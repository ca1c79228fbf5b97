"""Reading the user's tables as tuples, pairs, terms, examples or vectors."""
