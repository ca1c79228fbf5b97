"""Scores held against gold data."""
