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
NAN = "np.nan"
NUMPY = {"sqrt": "sqrt", "ln": "log", "log": "log10", "log2": "log2", "log10": "log10", "exp": "exp", "abs": "abs"}
COMPARISONS = {
    "COMPARE_LESSTHAN": "less({0}, {1})",
    "COMPARE_GREATERTHAN": "less({1}, {0})",
    "COMPARE_LESSTHANOREQUALTO": "(less({1}, {0}) ^ True)",
    "COMPARE_GREATERTHANOREQUALTO": "(less({0}, {1}) ^ True)",
    "COMPARE_EQUAL": "((less({0}, {1}) | less({1}, {0})) ^ True)",
    "COMPARE_BETWEEN": "((less({0}, {1}) | less({2}, {0})) ^ True)",
    "COMPARE_NOTEQUAL": "(less({0}, {1}) | less({1}, {0}))",
}
CONJUNCTIONS = {"CONJUNCTION_AND": " & ", "CONJUNCTION_OR": " | "}


def to_python(session: Session, expression: str, columns: Mapping[str, str], null: str = NAN) -> str | None:
    """Return a numeric expression in Python, or None if it cannot be translated exactly.

    `columns` maps each column, which must be a DOUBLE, to the Python code that reads it. `null` is the code for a
    result of NULL: NaN by default, or 0 for a term of a sum, since a sum skips NULL.
    """
    ((tree,),) = session.fork().fetch(f"SELECT json_serialize_sql({literal(f'SELECT {expression}')})")
    try:
        return _number(json.loads(tree)["statements"][0]["node"]["select_list"][0], columns, null)
    except KeyError:
        return None


def _number(node: dict[str, Any], columns: Mapping[str, str], null: str | None = None) -> str:
    """Translate a node of DuckDB's parse tree, or raise KeyError. `null` is None where no number can stand for NULL."""

    def operand(child: dict[str, Any]) -> str:  # NaN passes through arithmetic as NULL does
        return _number(child, columns, null if null == NAN else None)

    def branch(test: dict[str, Any], value: dict[str, Any], otherwise: str) -> str:
        return f"where({_condition(test, columns)}, {_number(value, columns, null)}, {otherwise})"

    kind = node["type"]
    if kind == "COLUMN_REF":
        return columns[node["column_names"][-1].lower()]
    if kind == "VALUE_CONSTANT" and node["literal"]["kind"] in ("INTEGER", "NUMERIC"):
        return f"np.float64({float(node['literal']['text'])!r})"
    if kind == "VALUE_CONSTANT" and node["literal"]["kind"] == "NULL_LITERAL" and null:
        return null
    if kind == "OPERATOR_CAST" and node["type_expr"]["type_name"].lower() == "double":
        return _number(node["child"], columns, null)
    if kind == "CASE_EXPR":
        result = _number(node["else_expr"], columns, null)
        for case in reversed(node["case_checks"]):
            result = branch(case["when_expr"], case["then_expr"], result)
        return result
    name, arguments = (node["function_name"].lower(), [argument["expression"] for argument in node["arguments"]])
    match name, arguments:
        case (("+" | "-" | "*" | "/"), [left, right]):
            return f"({operand(left)} {name} {operand(right)})"
        case "-", [only]:
            return f"(-{operand(only)})"
        case (("pow" | "power" | "**" | "^"), [base, exponent]):
            return f"np.power({_number(base, columns)}, {_number(exponent, columns)})"
        case (("least" | "greatest"), [left, right]):
            return f"{name}({_number(left, columns)}, {_number(right, columns)})"
        case "nullif", [left, right] if null == NAN:
            return f"nullif({_number(left, columns)}, {_number(right, columns)})"
        case "if", [test, value, otherwise]:
            return branch(test, value, _number(otherwise, columns, null))
        case _, [only]:
            return f"np.{NUMPY[name]}({operand(only)})"
    raise KeyError(name)


def _condition(node: dict[str, Any], columns: Mapping[str, str]) -> str:
    """Translate a node that is true or false, or raise KeyError."""
    kind = node["type"]
    if kind in CONJUNCTIONS:
        return f"({CONJUNCTIONS[kind].join(_condition(child, columns) for child in node['children'])})"
    sides = ("input", "lower", "upper") if kind == "COMPARE_BETWEEN" else ("left", "right")
    return COMPARISONS[kind].format(*(_number(node[side], columns) for side in sides))
