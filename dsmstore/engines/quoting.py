"""Quoting strings and names for SQL, for places where a bound parameter is not allowed, such as a view's definition."""


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
