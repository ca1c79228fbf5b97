"""Fit the rankers of terms and of synonyms."""
