"""The SQL views and macros that users query, and the description of a store that `info` prints."""
