"""Fits the models that arrange terms in a hierarchy."""
