"""Finds the concepts of the saved taxonomy in any text."""
