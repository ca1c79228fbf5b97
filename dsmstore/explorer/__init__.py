"""`dsmstore ui`: shows a store in a browser.

Each screen is a page with empty parts. The browser fetches them separately, so a slow part does not delay the others.
"""
