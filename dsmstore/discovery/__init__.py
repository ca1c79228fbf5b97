"""Answers in words: scores for pairs, ranked hypernyms, and the reasons for them."""
