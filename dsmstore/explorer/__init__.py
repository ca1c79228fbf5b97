"""`dsmstore ui`: a store in a browser. It asks the public API, and draws the answers.

A screen is a page with empty parts, which the browser then fetches one by one, so that a slow one holds up no other.
"""
