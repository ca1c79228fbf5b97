"""Translates an arithmetic SQL expression to Python, so that a kernel can run the formula in a measure's SQL file."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from dsmstore.engines.duck import Session
from dsmstore.engines.quoting import literal

# Translated code calls these functions, and NumPy. As in DuckDB, NaN is larger than any number.
FUNCTIONS = """
def less(a, b):
    return (a < b) | ((a == a) & (b != b))
def least(a, b):
    return a if (a < b) | (b != b) else b
def greatest(a, b):
    return a if (a > b) | (a != a) else b
def nullif(a, b):
    return np.nan if a == b else a
def where(test, a, b):
    return a if test else b
"""
# The same for whole columns.
ARRAY_FUNCTIONS: dict[str, Any] = {
    "less": lambda a, b: (a < b) | (~np.isnan(a) & np.isnan(b)),
    "least": np.fmin,
    "greatest": np.maximum,
    "nullif": lambda a, b: np.where(a == b, np.nan, a),
    "where": np.where,
}
NUMPY = {"sqrt": "sqrt", "ln": "log", "log2": "log2", "log10": "log10", "exp": "exp", "abs": "abs"}
COMPARISONS = {
    "COMPARE_LESSTHAN": "less({0}, {1})",
    "COMPARE_GREATERTHAN": "less({1}, {0})",
    "COMPARE_LESSTHANOREQUALTO": "(less({1}, {0}) ^ True)",
    "COMPARE_GREATERTHANOREQUALTO": "(less({0}, {1}) ^ True)",
    "COMPARE_EQUAL": "((less({0}, {1}) | less({1}, {0})) ^ True)",
    "COMPARE_NOTEQUAL": "(less({0}, {1}) | less({1}, {0}))",
}
CONJUNCTIONS = {"CONJUNCTION_AND": " & ", "CONJUNCTION_OR": " | "}


def to_python(session: Session, expression: str, columns: Mapping[str, str]) -> str | None:
    """Return the expression in Python, or None if it cannot be translated exactly.

    `columns` maps each column, which must be a DOUBLE, to the Python code that reads it.
    """
    ((tree,),) = session.fork().fetch(f"SELECT json_serialize_sql({literal(f'SELECT {expression}')})")
    try:
        return _python(json.loads(tree)["statements"][0]["node"]["select_list"][0], columns, True)
    except KeyError:
        return None


def _python(node: dict[str, Any], columns: Mapping[str, str], nullable: bool) -> str:
    """Translate one node of DuckDB's parse tree, or raise KeyError.

    NULL is represented by NaN. That is only right where a NULL would make the whole result NULL, as `nullable` says.
    """

    def inner(child: dict[str, Any], passes_null: bool = False) -> str:
        return _python(child, columns, nullable and passes_null)

    kind = node["type"]
    if kind == "COLUMN_REF":
        return columns[node["column_names"][-1].lower()]
    if kind == "VALUE_CONSTANT" and node["literal"]["kind"] in ("INTEGER", "NUMERIC"):
        return f"np.float64({float(node['literal']['text'])!r})"
    if kind in COMPARISONS:
        return COMPARISONS[kind].format(inner(node["left"]), inner(node["right"]))
    if kind in CONJUNCTIONS:
        return f"({CONJUNCTIONS[kind].join(map(inner, node['children']))})"
    if kind == "CASE_EXPR":
        result = inner(node["else_expr"], True)
        for case in reversed(node["case_checks"]):
            result = f"where({inner(case['when_expr'])}, {inner(case['then_expr'], True)}, {result})"
        return result
    name, arguments = (node["function_name"].lower(), [argument["expression"] for argument in node["arguments"]])
    match name, arguments:
        case (("+" | "-" | "*" | "/"), [left, right]):
            return f"({inner(left, True)} {name} {inner(right, True)})"
        case "-", [operand]:
            return f"(-{inner(operand, True)})"
        case (("pow" | "power" | "**" | "^"), [base, exponent]):
            return f"np.power({inner(base)}, {inner(exponent)})"
        case (("least" | "greatest"), [left, right]):
            return f"{name}({inner(left)}, {inner(right)})"
        case "nullif", [left, right] if nullable:
            return f"nullif({inner(left)}, {inner(right)})"
        case _, [operand]:
            return f"np.{NUMPY[name]}({inner(operand, True)})"
    raise KeyError(name)
