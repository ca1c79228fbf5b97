"""Rebuilds every model and table that ships with dsmstore. Run it with: python -m training"""
