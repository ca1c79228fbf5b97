"""Builds the prior that ships with dsmstore: the lexicon, and the encoder of terms."""
