"""Indented lists: what stands before each term, and how deep that puts the term."""

import re
from collections.abc import Sequence

# Indentation, the lines of a drawn tree, bullets, Markdown's headings, and the `1.` of a list item.
INDENT = r"[\s│├└─|`]*(?:(?:[-–—*+•◦.]+|#+|\d+[.)])\s+)*"
# A section's number, such as `1`, `1.2` or `B.`. A term may start like that too, as `1.5 MW turbine` does.
SECTION = r"(\d+(?:\.\d+)*[.)]?|(?:[A-Za-z]|[IVXivx]+)[.)])\s+"


def indent_pattern(lines: Sequence[str], is_expected: bool) -> str | None:
    """Return the pattern of what stands before each term, or None if the lines are no indented list.

    A third of the lines must be marked. If a hierarchy `is_expected`, one line under a tab or two spaces is enough.
    """
    lines = [line for line in lines if line.strip()]
    numbered = [found[1] for line in lines if (found := re.match(rf"[\s#]*{SECTION}", line))]
    numbers = {number.rstrip(".)") for number in numbered}
    are_sections = any(number.rpartition(".")[0] in numbers for number in numbers) or numbered[:1] in (["I."], ["1."])
    pattern = rf"[\s#]*(?:{SECTION})?{INDENT}" if are_sections and 2 * len(numbered) > len(lines) else INDENT
    pattern += "-*" * any(re.match(r"--\w", line) for line in lines)  # dashes with no space, as in `--hacksaws`
    indents = [indent_of(line, pattern) for line in lines]
    if any("\t" in line.removeprefix(indent).strip() for line, indent in zip(lines, indents, strict=True)):
        return None  # it is a table
    marked = [indent for indent in indents if indent not in ("", " ")]  # one space may be a slip
    is_indented = any(map(str.isspace, marked)) or 3 * indents.count(" ") >= len(lines) > indents.count(" ")
    return pattern if 3 * len(marked) >= len(lines) > 0 or (is_expected and is_indented) else None


def indent_of(line: str, pattern: str) -> str:
    return (re.match(pattern, line) or [""])[0]


def depth_of(indent: str) -> int:
    """Return a number that grows with the depth. Markdown headings lie above all list items."""
    if "#" in indent:
        return indent.count("#") - 10
    return len(re.sub(r"\w+[.)]?\s*", "  ", indent).expandtabs(4))
