"""Reviewers' decisions about a taxonomy: the store's log of them, and which of them are currently in force."""
