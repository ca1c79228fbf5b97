"""Turns text into tokens, terms, contexts and is-a pairs. For plain text, start at the module `reader`."""
