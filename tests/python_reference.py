"""Makes docs/reference/python.md from the API's own signatures and docstrings. Run: python -m tests.python_reference"""

import ast
import inspect
import textwrap

import dsmstore
from dsmstore import arguments
from dsmstore.warehouses.cluster import Cluster
from tests.manual import ROOT

PAGE = ROOT / "docs" / "reference" / "python.md"
INTRODUCTION = """# Python reference

This page is made from the code, by `python -m tests.python_reference`. [SQL and Python](sql.md#python) has examples,
and [Commands](commands.md) describes each option under the same name.
"""
WIDTH = 110


def public(holder):
    """Its functions and properties, with the most basic first."""
    names = dsmstore.__all__ if holder is dsmstore else [name for kind in holder.__mro__ for name in vars(kind)]
    members = {name: inspect.getattr_static(holder, name) for name in names if not name.startswith("_")}
    return {name: one for name, one in members.items() if inspect.isfunction(one) or isinstance(one, property)}


def parameters_of(function):
    """As the source writes them. A function that makes a store has those of its method."""
    method = getattr(dsmstore.Store, function.__name__) if hasattr(function, "__signature__") else function
    definition = ast.parse(textwrap.dedent(inspect.getsource(method))).body[0]
    return ast.unparse(definition.args).removeprefix("self").lstrip(", /").replace("=", " = "), ast.unparse(
        definition.returns
    )


def entry(prefix, name, member):
    if isinstance(member, property):
        signature = f"{prefix}.{name}: {parameters_of(member.fget)[1]}"
    elif hasattr(member, "__signature__"):
        signature = f"{prefix}.{name}(path: Pathish, ...) -> Store"
    else:
        signature = "{}.{}({}) -> {}".format(prefix, name, *parameters_of(member))
    # A line breaks only between parameters.
    unbroken = signature.replace(" | ", "\0|\0").replace(": ", ":\0").replace(" = ", "\0=\0")
    lines = textwrap.fill(unbroken, WIDTH, subsequent_indent="    ", break_long_words=False).replace("\0", " ")
    return f"### {prefix}.{name}\n\n```py\n{lines}\n```\n\n{inspect.getdoc(member)}\n"


def reference():
    parts = [INTRODUCTION]
    for title, prefix, holder in (
        ("Functions", "dsmstore", dsmstore),
        ("Store", "Store", dsmstore.Store),
        ("Cluster", "Cluster", Cluster),
    ):
        parts.append(f"## {title}\n" + f"\n{inspect.getdoc(holder)}\n" * (holder is not dsmstore))
        parts += [entry(prefix, name, member) for name, member in public(holder).items()]
    source = inspect.getsource(arguments)
    aliases = [ast.get_source_segment(source, node) for node in ast.parse(source).body if isinstance(node, ast.Assign)]
    parts.append("## Types\n\n```py\n" + "\n".join(aliases) + "\n```\n")
    parts.append(f"`Frame`: {inspect.getdoc(arguments.Frame)} [The store](store.md#exit-codes) lists the errors.\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
