"""Sorting tuples by word and summing their repeats, in bounded memory."""
