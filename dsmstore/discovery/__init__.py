"""Questions about words: score pairs, rank a term's hypernyms, and explain the answers."""
