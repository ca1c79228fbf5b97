"""What each column of a hierarchy's table holds, worked out from its name and its cells."""

import re
from collections import defaultdict
from collections.abc import Sequence

from dsmstore.formats.tables.layout import column_key, is_number
from dsmstore.formats.tables.term_roles import column_roles

Columns = Sequence[Sequence[str]]

# Column names beyond those of a plain table of terms. Each pattern is matched against a name such as `parent_id`.
ROLE_NAMES = {
    "broader": r"(.*_)?(parent|broader|super|ober|überge).*|padre|genitore|terme_générique|.*(kind|child|type)_of|pid",
    "id": r"(.*_)?(id|code|key|no|nr|number|iri|uri)",
    "level": r"(.*_)?(level|depth|lvl|tier|indent|niveau|ebene|nivel|livello)",
    "path": r"(.*_)?(path|breadcrumbs?|hierarchy)|full_name",
    "definition": r"(.*_)?(definition|description)",
    "term": r"(.*_)?(name|label|title|term)(_[a-z]{2})?|child.*|narrower.*|product|item|node|descriptor|heading|keyword"
    r"|tag|(unter)?begriff|bezeichnung|terme|nom|libellé|nombre|término|nome|termine|produit|produkt|producto|prodotto",
    "narrower": r"narrower.*|children|child(_name|_term)?|nt|hyponyms",
}
# Names of the levels of a classification, as in `Department, Category, Subcategory` or `Top level, Second level`.
RANK_NAME = re.compile(
    r"(.*_)?(sub|unter|haupt|sotto)*(category|categoria|categoría|catégorie|kategorie|department|division|section"
    r"|sector|segment|industry|group|groupe|gruppe|family|famille|class|commodity|type|topic|subject|theme|domain"
    r"|kingdom|phylum|order|genus|species)(_?\d)?|(top|first|second|third|fourth|fifth|middle|bottom|\d..)_(level|tier)"
)
NUMBERED_LEVEL = re.compile(r"(?!word|term|syn|alt|parent|broader|col)(\D+?)_?(\d+)")
LEVEL_SUFFIXES = ("name", "label", "title", "term", "", "description")  # of `level_1_name` and its like, best first
GENERATIONS = ("grandparent", "parent", "child", "grandchild")
EDGE_ENDS = ({"source", "target"}, {"from", "to"})  # headers that do not say which end is the parent
NO_PARENT = ("", "0", "-1", "-", "null", "none", "nan", "na", "n/a", "\\n")  # how exports mark a row at the top
CODE = re.compile(r"[A-Z]{0,4}[\d._:-]*")  # such as 10, 1.2, A or AB-12


def is_header(row: Sequence[str]) -> bool:
    """Whether a row names the columns of a hierarchy, as `Level 1, Level 2` and `category_id, name` do."""
    roles, keys = roles_by_name(row).keys(), set(map(column_key, row))
    is_named = len(roles | ({"term"} if rank_columns(row) else set())) > 1 or "path" in roles or keys == {"category"}
    return not any(map(is_number, row)) and (is_named or bool(level_columns(row)) or keys in EDGE_ENDS)


def roles_by_name(header: Sequence[str]) -> dict[str, int]:
    """Return the position of each column whose name tells its role. The standard names, such as `term`, come first."""
    roles, of_parent = column_roles(header), named_like(header, ROLE_NAMES["broader"])
    for role, pattern in ROLE_NAMES.items():
        for column in named_like(header, pattern):
            if column not in roles.values() and (role == "broader" or column not in of_parent):
                roles.setdefault(role, column)
    return roles


def named_like(header: Sequence[str], pattern: str) -> list[int]:
    return [column for column, name in enumerate(header) if re.fullmatch(pattern, _snake_case(name))]


def rank_columns(header: Sequence[str]) -> list[int]:
    return named_like(header, f"({RANK_NAME.pattern})(_name|_title)?")


def level_columns(header: Sequence[str], columns: Columns = ()) -> list[int]:
    """Return the columns that each hold one level, from the top down, such as `L1, L2` or `Category, Subcategory`.

    Where a level has a column of codes and one of names, as `Family, Family Title`, the names are taken.
    """
    choices = defaultdict(list)
    for column, name in enumerate(map(_snake_case, header)):
        suffix = next(one for one in (name.rpartition("_")[2], "") if one in LEVEL_SUFFIXES)
        is_code = bool(columns) and are_codes(columns[column])
        choices[name.removesuffix(f"_{suffix}")].append((is_code, LEVEL_SUFFIXES.index(suffix), column))
    best, by_stem = {name: min(own)[-1] for name, own in choices.items()}, defaultdict(list)
    for name, column in best.items():
        if numbered := NUMBERED_LEVEL.fullmatch(name):
            by_stem[numbered[1]].append((int(numbered[2]), column))
    ranks = [column for name, column in best.items() if RANK_NAME.fullmatch(name)]
    ranks = [at for at in ranks if not (columns and are_numbers(columns[at]))]  # as under `Sort order`
    are_sub = [column_key(header[at]).startswith("sub") and "subject" not in header[at].lower() for at in ranks]
    if columns and len(ranks) > 1 and (are_sub[0] > are_sub[-1] or _lead_upwards([columns[at] for at in ranks])):
        ranks.reverse()  # as in `Subcategory, Category` or `Species, Genus, Family`
    family = [best[name] for name in GENERATIONS if name in best and best.keys() & {"grandparent", "grandchild"}]
    series = [[column for _, column in sorted(own)] for own in by_stem.values() if min(own)[0] <= 2]
    levels = max([*series, ranks, family], key=len)
    while (deeper := f"level_{len(levels) + 1}") in best and best[deeper] not in levels:  # as --extend adds them
        levels.append(best[deeper])
    return levels if len(levels) > 1 else []


def _lead_upwards(levels: Columns) -> bool:
    """Whether the last column is the top level: it has the fewest terms, and each other term has only one of them."""
    *others, last = levels
    pairs = [{(cell, top) for cell, top in zip(cells, last, strict=True) if cell} for cells in others]
    return all(last) and all(len(dict(own)) == len(own) for own in pairs) and len(set(last)) < max(map(len, pairs))


def are_codes(cells: Sequence[str]) -> bool:
    return any(cells) and all(map(CODE.fullmatch, cells))


def are_numbers(cells: Sequence[str]) -> bool:
    return any(cells) and all(map(is_number, filter(None, cells)))


def unresolved_links(keys: Sequence[str], links: Sequence[str]) -> float:
    """Return the share of a column's links that name no other row by its key. A column with no links has 1."""
    known = set(map(plain_id, keys))
    pairs = [(key, link) for key, link in zip(keys, links, strict=True) if link.lower() not in NO_PARENT]
    return sum(plain_id(link) not in known or link == key for key, link in pairs) / len(pairs) if pairs else 1


def plain_id(id: str) -> str:
    """Return `7` for `007`, `7.0` and `7.`, since spreadsheets and pandas write one number in all of these ways."""
    digits = id.removesuffix(".0").removesuffix(".")
    return digits.lstrip("0") or "0" if digits.isdecimal() else id.removesuffix(".")


def _snake_case(name: str) -> str:
    """Return `parent_id` for `ParentID` or `Parent ID`."""
    return "_".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))
