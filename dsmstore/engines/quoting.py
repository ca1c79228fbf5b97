"""Text in SQL, where a parameter cannot go: in the definition of a view, or as a name."""


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
