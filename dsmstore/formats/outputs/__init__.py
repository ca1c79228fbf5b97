"""Results as files, and for a terminal."""
