"""Tuples sorted by word and summed, in bounded memory."""
