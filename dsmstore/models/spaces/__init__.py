"""Weighted features: building them, and measuring how far two words overlap."""
