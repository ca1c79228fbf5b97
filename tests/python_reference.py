"""Makes docs/reference/python.md from the API's own signatures and docstrings. Run: python -m tests.python_reference"""

import ast
import functools
import inspect
import textwrap

import dsmstore
from dsmstore import arguments
from dsmstore.api import options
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


def plain(annotation, module):
    """An annotation as the source writes it, without what it says about the command line."""
    if isinstance(annotation, ast.Name):
        annotation = (aliases_of(options) | aliases_of(module)).get(annotation.id, annotation)
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        return ast.Name(annotation.value)
    is_annotated = isinstance(annotation, ast.Subscript) and ast.unparse(annotation.value) == "Annotated"
    return annotation.slice.elts[0] if is_annotated else annotation


@functools.cache
def aliases_of(module):
    statements = ast.parse(inspect.getsource(module)).body
    return {ast.unparse(node.targets[0]): node.value for node in statements if isinstance(node, ast.Assign)}


def parameters_of(function):
    """The parameters and the return type. A function that makes a store has those of its method."""
    method = getattr(dsmstore.Store, function.__name__) if hasattr(function, "__signature__") else function
    definition = ast.parse(textwrap.dedent(inspect.getsource(method))).body[0]
    module = inspect.getmodule(method)
    for node in ast.walk(definition.args):
        if isinstance(node, ast.arg):
            node.annotation = plain(node.annotation, module)
    parameters = ast.unparse(definition.args).removeprefix("self").lstrip(", /").replace("=", " = ")
    return parameters, ast.unparse(plain(definition.returns, module))


def entry(prefix, name, member):
    text = inspect.getdoc(member).partition("\n\nExample")[0]
    if isinstance(member, property):
        signature = f"{prefix}.{name}: {parameters_of(member.fget)[1]}"
    elif hasattr(member, "__signature__"):
        signature = f"{prefix}.{name}(path: Pathish, ...) -> Store"
        text = f"As `Store.{name}`, but it creates the store if need be, and returns it."
    else:
        signature = "{}.{}({}) -> {}".format(prefix, name, *parameters_of(member))
    # A line breaks only between parameters.
    unbroken = signature.replace(" | ", "\0|\0").replace(": ", ":\0").replace(" = ", "\0=\0")
    lines = textwrap.fill(unbroken, WIDTH, subsequent_indent="    ", break_long_words=False).replace("\0", " ")
    return f"### {prefix}.{name}\n\n```py\n{lines}\n```\n\n{text}\n"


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
