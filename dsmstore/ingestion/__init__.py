"""Every write to a store. A command changes a `Revision`, whose commit rebuilds whatever has become stale.

`ingest` starts in sources.py, `remove` in removal.py, `build` in building.py, and `extract` in extraction.py.
Text then passes through these modules, in order:

1. selection.py lists the command's files, with the options for each.
2. source_changes.py compares them with the files that the store holds, which inventory.py lists.
3. corpus_files.py reads the new ones, and writes their text.
4. derivation.py counts the tuples and finds the terms of all the store's text.
5. revision.py builds the spaces and the is-a tables, and commits.
"""
