"""What an address asks for, and the links and commands that go with it."""

import shlex
from collections.abc import Mapping
from functools import cached_property
from urllib.parse import urlencode

from dsmstore.errors import UsageError, unknown_choice
from dsmstore.explorer.explored import Contents, Explored

SWITCHES = ("space", "embedding", "method")  # they follow the reader from link to link
MOST_ROWS = 5000


class Visit:
    def __init__(self, explored: Explored, given: Mapping[str, str]) -> None:
        self.explored, self.store = explored, explored.store
        self.given = {name: value for name, value in given.items() if value and name != "token"}
        self.switches = {name: self.given[name] for name in SWITCHES if name in self.given}
        self.space, self.embedding = self.given.get("space"), self.given.get("embedding")

    @cached_property
    def contents(self) -> Contents:
        return self.explored.catch_up()

    @property
    def method(self) -> str:
        """Only a built-in one: the API would take any other name for a file's."""
        held = self.contents.methods
        if (method := self.given.get("method", "hybrid")) not in held:
            raise unknown_choice("method", method, held)
        return method

    def text(self, name: str) -> str:
        return self.given.get(name, "")

    def number(self, name: str, default: int, most: int = MOST_ROWS) -> int:
        text = self.given.get(name, str(default))
        if not (text.isdecimal() and len(text) < 20 and 1 <= int(text) <= most):
            raise UsageError(f"{name} must be a number from 1 to {most:,}, not {text!r}.")
        return int(text)

    def link(self, screen: str, **parameters: object) -> str:
        query = urlencode(parameters | self.switches)
        return f"/{screen}?{query}".removesuffix("?")

    def changed(self, **parameters: object) -> str:
        """This screen's address, with some changes."""
        return f"?{urlencode(self.given | parameters)}"

    def command(self, name: str, *words: str, switches: tuple[str, ...] = (), **options: object) -> str:
        """For a shell. An option that is True is a flag, and one that is None or False is left out."""
        flags = []
        for option, value in ({name: self.given.get(name) for name in switches} | options).items():
            if value:
                flag = f"-{option}" if len(option) == 1 else f"--{option}"
                flags += [flag] if value is True else [flag, str(value)]
        rest = [*flags, "--", *words] if any(word.startswith("-") for word in words) else [*words, *flags]
        return shlex.join(["dsmstore", name, self.explored.path, *rest])
