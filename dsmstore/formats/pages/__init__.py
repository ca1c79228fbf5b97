"""Pictures in HTML. The explorer, a notebook and a saved page all draw with these."""
