"""The Python API. Each method's signature and docstring also declare its command: see `options`.

A docstring is the command's `--help`, except for a paragraph that starts with "In Python". It ends with examples.
A method imports what it needs when it is called, so that `import dsmstore` and `--help` stay quick.
"""
