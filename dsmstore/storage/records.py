"""Loading JSON into dataclasses, and checking each value against the type of its field."""

from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin


def load(kind: Any, value: Any) -> Any:
    """Return `value` as the type `kind`, or raise TypeError or KeyError. A manifest is not trusted to be valid."""
    outer, inner = get_origin(kind) or kind, get_args(kind)
    if kind is Any:
        return value
    if outer is UnionType:
        return None if value is None else load(inner[0], value)
    if is_dataclass(kind) and isinstance(kind, type):
        types = {field.name: field.type for field in fields(kind)}
        return kind(**{name: load(types[name], one) for name, one in load(dict[str, Any], value).items()})
    if outer is tuple:
        return tuple(load(inner[0], one) for one in load(list[Any], value))
    if type(value) is not outer and (outer, type(value)) != (float, int):
        raise TypeError(f"{value!r:.40} is not of the type {outer.__name__}")
    if outer is dict:
        return {name: load(inner[1], one) for name, one in value.items()}
    return [load(inner[0], one) for one in value] if outer is list else value
