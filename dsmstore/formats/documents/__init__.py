"""Corpora: files of text, parses, and tables with a column of text."""
