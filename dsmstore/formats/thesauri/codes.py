"""Classification codes, in which a child's code starts with its parent's: 1.2 is under 1, and A11 is under A1."""

import itertools
import re
from collections.abc import Sequence

NESTED_CODE = re.compile(r"[A-Z\d][A-Z\d._-]*")


def dotted_parents(ids: Sequence[str]) -> list[str]:
    """Return each id's parent by its last dot, or "" if no row has that id."""
    by_code = {id.removesuffix("."): id for id in ids}
    return [by_code.get(id.removesuffix(".").rpartition(".")[0], "") for id in ids]


def code_parents(ids: Sequence[str]) -> list[str] | None:
    """Return each id's parent: the longest other id that it starts with. None means that the ids may be row numbers.

    The id 12 may be a child of 1, or the twelfth row. It is a child if the rows are in the order of an outline, as in
    1, 11, 12, 2. It is no child if the ids count from 9 to 10.
    """
    by_code = {id.removesuffix("."): id for id in ids if id}
    if not by_code or not all(map(NESTED_CODE.fullmatch, by_code)):
        return dotted_parents(ids)
    shortest = min(map(len, by_code))
    longer = [code for code in by_code if len(code) > shortest]
    parents = {code: _longest_start(code, by_code, splits_numbers=False) for code in by_code}
    split = {code: _longest_start(code, by_code, splits_numbers=True) for code in by_code}
    counts_to_ten = any(re.search(r"(?<!\d)9$", code) and f"{code[:-1]}10" in by_code for code in by_code)
    if split != parents and not counts_to_ten and 2 * sum(map(bool, split.values())) > len(longer):
        is_outline = all(before.startswith(split[code]) for before, code in itertools.pairwise(["", *by_code]))
        is_complete = all(split[code] for code in longer)
        has_lettered_tops = any(parents.values()) and not any(re.search(r"[._-]", code) for code in by_code)
        is_ascending = list(by_code) == sorted(by_code, key=lambda code: (len(code), code))  # as row numbers are
        if is_complete and ((is_outline and not is_ascending) or has_lettered_tops):
            parents = split
        elif (is_complete or is_outline) and not any(parents.values()):
            return None
    if 2 * sum(map(bool, parents.values())) <= len(longer):  # a chance likeness, as of US and USB among other acronyms
        return dotted_parents(ids)
    return [by_code.get(parents.get(id.removesuffix("."), ""), "") for id in ids]


def are_nested_codes(cells: Sequence[str]) -> bool:
    """Whether cells are codes such as A, A1 and A11. Terms such as `node` and `node.js` are not."""
    return len(set(cells)) == len(cells) and all(map(NESTED_CODE.fullmatch, cells)) and any(code_parents(cells) or ())


def _longest_start(code: str, known: dict[str, str], splits_numbers: bool) -> str:
    ends = (end for end in range(len(code) - 1, 0, -1) if splits_numbers or not code[end - 1 : end + 1].isdecimal())
    return next((code[:end] for end in ends if code[:end] in known), "")
