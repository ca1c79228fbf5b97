"""Putting answers in order."""
