"""Evaluating scores, rankings, terms and taxonomies against gold data."""
