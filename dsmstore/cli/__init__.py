"""The command line: its commands are derived from the functions of the Python API. See `commands.py`."""
