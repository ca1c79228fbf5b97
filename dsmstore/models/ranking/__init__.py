"""Learned ranking: named features, the boosted trees that score them, and the order in which answers are listed."""
