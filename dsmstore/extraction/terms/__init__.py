"""Finding the terms of a corpus, and which spellings are variants of one."""
