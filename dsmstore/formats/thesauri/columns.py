"""What each column of a hierarchy's table holds, worked out from its name and its cells."""

import re
from collections import defaultdict
from collections.abc import Sequence

from dsmstore.formats.tables.layout import column_key, is_number
from dsmstore.formats.tables.term_roles import column_roles

# Column names beyond those of a plain table of terms. Each pattern is matched against a name such as `parent_id`.
ROLE_NAMES = {
    "broader": r"(.*_)?(parent|broader|super|ober|überge).*|padre|genitore|terme_générique|.*(kind|child|type)_of|pid",
    "id": r"(.*_)?(id|code|key|no|nr|number|iri|uri)",
    "level": r"(.*_)?(level|depth|lvl|tier|indent|niveau|ebene|nivel|livello)",
    "path": r"(.*_)?(path|breadcrumbs?|hierarchy)|full_name",
    "definition": r"(.*_)?(definition|description)",
    "term": r"(.*_)?(name|label|title|term)(_[a-z]{2})?|child.*|narrower.*|product|item|node|descriptor|heading|keyword"
    r"|tag|(unter)?begriff|bezeichnung|terme|nom|libellé|nombre|término|nome|termine",
}
# Names of the levels of a classification, as in `Department, Category, Subcategory`.
RANK_NAME = re.compile(
    r"(.*_)?(sub|unter|haupt)*(category|categoria|categoría|catégorie|kategorie|department|division|section|sector"
    r"|segment|industry|group|family|class|commodity|type|topic|subject|theme|domain|kingdom|phylum|order|genus|species)"
    r"(_name|_title)?"
)
NUMBERED_LEVEL = re.compile(r"(?!word|term|syn|alt|parent|broader|col)(\D+?)_?\d+(_name|_label|_title)?")
NO_PARENT = ("", "0", "-1", "-", "null", "none", "nan", "na", "n/a", "\\n")  # how exports mark a row at the top


def is_header(row: Sequence[str]) -> bool:
    """Whether a row names the columns of a hierarchy, as `Level 1, Level 2` and `category_id, name` do."""
    named = roles_by_name(row).keys() - {"term"}
    ranks = [name for name in row if RANK_NAME.fullmatch(_snake_case(name))]
    has_term = "term" in roles_by_name(row) or bool(ranks)
    is_named = bool(level_columns(row)) or "path" in named or len(named) + has_term > 1
    return not any(map(is_number, row)) and (is_named or (len(row) == 1 and column_key(row[0]) == "category"))


def roles_by_name(header: Sequence[str]) -> dict[str, int]:
    """Return the position of each column whose name tells its role. The standard names, such as `term`, come first."""
    roles = column_roles(header)
    for role, pattern in ROLE_NAMES.items():
        for column, name in enumerate(map(_snake_case, header)):
            is_of_parent = role != "broader" and re.fullmatch(ROLE_NAMES["broader"], name)
            if column not in roles.values() and re.fullmatch(pattern, name) and not is_of_parent:
                roles.setdefault(role, column)
    return roles


def rank_columns(header: Sequence[str]) -> list[int]:
    return [column for column, name in enumerate(header) if RANK_NAME.fullmatch(_snake_case(name))]


def level_columns(header: Sequence[str]) -> list[int]:
    """Return the columns that each hold one level, such as `L1, L2, L3` or `Category, Subcategory`."""
    by_stem = defaultdict(list)
    for column, name in enumerate(header):
        if numbered := NUMBERED_LEVEL.fullmatch(_snake_case(name)):
            by_stem[numbered[1]].append((int(re.sub(r"\D", "", name)), column))
    longest: list[tuple[int, int]] = max([[], *by_stem.values()], key=len)
    numbered_levels = [column for _, column in sorted(longest)]
    levels = max(numbered_levels, rank_columns(header), key=len)
    return levels if len(levels) > 1 else []


def linked_columns(columns: Sequence[Sequence[str]], keys: Sequence[int]) -> tuple[int, int] | None:
    """Find a column among `keys`, and another whose cells all name other rows by that key: an id and a parent id."""
    for key in keys:
        known = set(columns[key])
        for other, cells in enumerate(columns):
            links = [
                (own, cell) for own, cell in zip(columns[key], cells, strict=True) if cell.lower() not in NO_PARENT
            ]
            if 0 < len(links) < len(cells) and all(cell in known and cell != own for own, cell in links):
                return key, other
    return None


def _snake_case(name: str) -> str:
    """Return `parent_id` for `ParentID` or `Parent ID`."""
    return "_".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))
