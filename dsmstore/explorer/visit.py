"""One request: the parameters of its address, and the links and commands that its page shows."""

import shlex
from collections.abc import Mapping
from functools import cached_property
from urllib.parse import urlencode

from dsmstore.discovery.sketch import Reading
from dsmstore.errors import UsageError, unknown_choice
from dsmstore.explorer.explored import Contents, Explored

SWITCHES = ("space", "embedding", "method")  # links keep these parameters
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
        """The chosen method. It must be built in, since the API could read any other text as a file or a query."""
        held = self.contents.methods
        if (method := self.given.get("method", "hybrid")) not in held:
            raise unknown_choice("method", method, held)
        return method

    def lost_switches(self) -> list[str]:
        """Return the URL's `space`, `embedding` or `method` parameters that the store lacks, as an old bookmark may."""
        held = self.choices() if self.switches else {}
        return [name for name, value in self.switches.items() if value not in held[name]]

    def choices(self) -> dict[str, list[str]]:
        """Return the possible values of the URL parameters `space`, `embedding` and `method`, the default first."""
        named = {kind: sorted(self.contents.names(kind), key="default".__ne__) for kind in ("space", "embedding")}
        return {"method": self.contents.methods} | named

    def look_up(self, text: str) -> Reading:
        return self.store.look_up(text, space=self.space, embedding=self.embedding)

    def completions(self, text: str) -> list[tuple[str, str]]:
        """Return the words that start with a text or, if none does, those that it may mean. Each has a remark."""
        if words := self.store.complete(text, space=self.space, embedding=self.embedding)["word"].to_list():
            return [(word, "") for word in words]
        found = self.look_up(text)
        return [(found.word, "")] if found.word else [(word, "did you mean this?") for word in found.others]

    def runnable(self, query: str) -> str:
        """Return the query itself or, if it needs the chosen space or embedding, a command that runs it there."""
        return self.command("sql", query, switches=SWITCHES[:2]) if self.space or self.embedding else query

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
        """Return the URL of the current screen, with some of its parameters changed."""
        return f"?{urlencode(self.given | parameters)}"

    def command(self, name: str, *words: str, switches: tuple[str, ...] = (), **options: object) -> str:
        """Write a shell command. An option that is True is a flag, and one that is None or False is left out."""
        flags = []
        for option, value in ({name: self.given.get(name) for name in switches} | options).items():
            if value:
                flag = f"-{option}" if len(option) == 1 else f"--{option.replace('_', '-')}"
                flags += [flag] if value is True else [flag, str(value)]
        rest = [*flags, "--", *words] if any(word.startswith("-") for word in words) else [*words, *flags]
        return shlex.join(["dsmstore", name, self.explored.path, *rest])
