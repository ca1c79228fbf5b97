"""Dependency parses, from CoNLL-U files or from spaCy."""
