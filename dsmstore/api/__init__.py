"""The Python API. It mirrors the commands, which call it, and holds no logic.

What a method needs is imported when it is called, so that `import dsmstore` and `--help` stay instant.
A question opens the store first, since DuckDB can start meanwhile.
"""
