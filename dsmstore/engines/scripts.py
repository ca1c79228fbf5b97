"""Reads the files in dsmstore/sql/, and joins them into queries. A "step" is one named query of a WITH clause."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SQL = Path(__file__).parent.parent / "sql"

QUOTED = r"'(?:[^']|'')*'"
COMMENT = r"--[^\n]*|/\*(?!\+).*?\*/"  # a hint for Spark is not one


@dataclass(frozen=True)
class Script:
    """One SELECT. Its leading comments are a summary, and then fields such as `-- range: 0 to 1`."""

    name: str
    summary: str
    fields: dict[str, str]
    body: str  # without comments

    @classmethod
    def parse(cls, name: str, text: str) -> "Script":
        header = re.findall(r"--(.*)", re.split(r"(?m)^(?!\s*--|\s*$)", text, maxsplit=1)[0])
        matches = {line.strip(): re.fullmatch(r"([a-z]+): (.*)", line.strip()) for line in header}
        body = re.sub(f'({QUOTED}|"[^"]*")|{COMMENT}', lambda match: match[1] or " ", text, flags=re.DOTALL)
        return cls(
            name,
            summary=" ".join(line for line, match in matches.items() if not match),
            fields={match[1]: match[2] for match in matches.values() if match},
            body=body.strip().rstrip("; \n"),
        )

    def expression(self, table: str) -> str | None:
        """Return the `x` of a script that is just `SELECT x AS name FROM table`, or else None."""
        match = re.fullmatch(rf"(?is)SELECT\s(.*)\sAS\s+\w+\s+FROM\s+{table}", self.body)
        return match[1].strip() if match else None


@cache
def scripts(folder: str) -> dict[str, Script]:
    paths = sorted((SQL / folder).glob("*.sql"))
    return {path.stem: Script.parse(path.stem, path.read_text(encoding="utf-8")) for path in paths}


def formula(folder: str, name: str, table: str) -> str:
    """Return a built-in script's expression. Where it names another script of its folder, that one's is filled in."""
    expression = scripts(folder)[name].expression(table)
    assert expression, f"{folder}/{name}.sql must be one expression over {table}"
    return with_siblings(expression, folder, table)


def with_siblings(expression: str, folder: str, table: str) -> str:
    def expand(match: re.Match[str]) -> str:
        name = match[0].lower()
        return f"({formula(folder, name, table)})" if name in scripts(folder) else match[0]

    return re.sub(rf"{QUOTED}|\w+\(?", expand, expression)


def names_in(sql: str) -> list[str]:
    """Return the distinct words of a query, in lower case. They include every table and function that it uses."""
    return list(dict.fromkeys(re.findall(r"\w+", sql.lower())))


def compose(select: str, **given: str) -> str:
    """Return `select`, preceded by a WITH clause that defines every step that it needs."""
    steps = ",\n".join(f"{name} AS (\n{query}\n)" for name, query in needed_steps(select, **given).items())
    return f"WITH {steps}\n{select}" if steps else select


def needed_steps(select: str, **given: str) -> dict[str, str]:
    """Return the SQL of each step that `select` reads, directly or not, in the order of a WITH clause.

    A step comes from `given`, or else from a file in sql/steps/. One given as "" is a table that already exists.
    """
    known: Mapping[str, str] = {name: script.body for name, script in scripts("steps").items()} | given
    needed: dict[str, str] = {}

    def visit(query: str, inside: tuple[str, ...]) -> None:
        query = re.sub(QUOTED, "", query)
        # A user's measure may define a table with the name of a step. Only `overlap` is then read outside it as well.
        own = set(re.findall(r"(?i)(\w+)\s+AS\s*\(", query)) - {"overlap"}
        for name in re.findall(r"(?:FROM|JOIN) (\w+)\b(?![.(])", query):
            if known.get(name) and name not in {*needed, *inside, *own}:
                visit(known[name], (*inside, name))
                needed[name] = known[name]

    visit(select, ())
    return needed
