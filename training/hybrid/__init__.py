"""Fits the three models of hybrid: for the text, for the prior, and for the examples that a user gives."""
