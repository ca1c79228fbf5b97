"""Writing a hierarchy as a table of terms. A table or list that is extended keeps its rows and its layout."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import pyarrow as pa

from dsmstore.formats.thesauri.codes import code_parents
from dsmstore.formats.thesauri.concepts import Concept, Source
from dsmstore.formats.thesauri.hierarchy import Hierarchy
from dsmstore.formats.thesauri.identifiers import iris
from dsmstore.formats.thesauri.layouts import PATH_ID, Layout, Rows
from dsmstore.formats.thesauri.outlines import indent_of
from dsmstore.formats.thesauri.tables import COLUMNS, SEPARATOR


def term_table(hierarchy: Hierarchy, base_iri: str, additions: bool) -> pa.Table:
    """Return a row for each term and parent."""
    source = hierarchy.existing.source
    source = source if source and source.layout else Source("", "table")
    layout = source.layout or Layout("parents", {})
    header, roles = list(source.header), dict(layout.roles)
    if layout.kind == "parents":
        wanted = [*COLUMNS, *["source"] * any(concept.citation for concept in hierarchy.concepts)]
        for role in (*wanted, *["added"] * any(concept.is_added for concept in hierarchy.concepts)):
            if role not in roles:
                header += [role] * (role not in header)
                roles[role] = header.index(role)
    old = [[*row, *[""] * (len(header) - len(row))] for row in source.rows]
    if layout.kind == "parents" and "broader" not in layout.roles:  # the new column takes over from nested codes
        for row, parent in zip(old, code_parents([row[roles["id"]] for row in old]) or (), strict=False):
            row[roles["broader"]] = parent
    ids = {label: concept.id for label, concept in hierarchy.by_label.items() if concept.id}
    if any(concept.id for concept in hierarchy.existing.concepts):
        given = iris(hierarchy, base_iri)
        ids = {concept.label: given[concept.label] for concept in hierarchy.concepts} | ids

    def new_row(concept: Concept, parent: str | None = None) -> list[str]:
        synonyms = SEPARATOR.join(text for text in concept.synonyms if text != concept.name)
        cells = {"id": ids.get(concept.label), "term": concept.name, "broader": parent, "synonyms": synonyms}
        cells |= {"definition": concept.definition, "source": concept.citation, "added": "yes" * concept.is_added}
        by_column = {roles[role]: cell for role, cell in cells.items() if role in roles}
        return [by_column.get(column) or "" for column in range(len(header))]

    if layout.kind == "parents":
        # A parent is named by its id where the table does so, and where another concept has the same name.
        links_by_id = not {row[roles["broader"]] for row in old}.isdisjoint(ids.values())
        names = Counter(concept.name for concept in hierarchy.by_label.values())
        rows = [] if additions else old
        for label, synonyms in hierarchy.new_synonyms.items():
            rows.append(new_row(Concept(label, tuple(synonyms), id=ids.get(label))))
        for concept in hierarchy.concepts:
            parents = [hierarchy.by_label[edge.hypernym] for edge in hierarchy.above[concept.label]]
            cells = [ids.get(up.label, up.name) if links_by_id or names[up.name] > 1 else up.name for up in parents]
            rows += [new_row(concept, cell) for cell in cells or [""]]
    else:
        new = [(_path(hierarchy, concept.label), concept) for concept in hierarchy.concepts]
        rows = _with_paths(layout, header, old, [(path, concept, new_row(concept)) for path, concept in new], additions)
    names_by_column = {column: role for role, column in roles.items()}
    columns = [pa.array([row[at] or None for row in rows], pa.string()) for at in range(len(header))]
    return pa.table(
        columns,
        [
            name or names_by_column.get(at, f"level {at + 1}" if layout.levels else f"column{at + 1}")
            for at, name in enumerate(header)
        ],
    )


def _path(hierarchy: Hierarchy, label: str) -> tuple[str, ...]:
    """Return the names from the top down to a concept, by way of each one's first parent."""
    concept = hierarchy.by_label[label]
    parents = [edge.hypernym for edge in hierarchy.above[label]] if label in hierarchy.above else concept.broader
    return (*(_path(hierarchy, parents[0]) if parents else ()), concept.name)


def _with_paths(
    layout: Layout,
    header: list[str],
    old: Rows,
    new: Sequence[tuple[tuple[str, ...], Concept, list[str]]],
    additions: bool,
) -> Rows:
    """Put each new row below the last row of its branch. `header` and `old` gain level columns if they need more."""
    paths, roles, levels = list(layout.paths(old)), layout.roles, list(layout.levels)
    last_row = {path[:depth]: at for at, path in enumerate(paths) for depth in range(len(path) + 1)}
    at_depth = {len(path): row for path, row in zip(paths, old, strict=True) if path}
    has_term = "term" in roles and any(row[roles["term"]] for row in old)
    below = defaultdict(list)
    for path, concept, row in sorted(new, key=lambda one: one[0]):
        nearest = min(len(path), max(at_depth))  # the depth whose rows serve as the model
        if layout.kind == "level numbers":
            head, number, tail = re.split(r"(\d+)", at_depth[nearest][roles["level"]], maxsplit=1)
            row[roles["level"]] = f"{head}{int(number) + len(path) - nearest}{tail}"
        elif layout.kind == "an indented list":
            indent, deeper = indent_of(at_depth[nearest][roles["term"]], layout.pattern), len(path) - nearest
            step = "#" if "#" in indent else "\t" if "\t" in indent else "  "
            row[roles["term"]] = step * deeper + re.sub(r"\d+(?=[.)]?\s+$)", "0", indent) + concept.name
        elif layout.kind == "paths":
            model = at_depth[max(at_depth)][roles["path"]]
            number = f"{concept.id}{found[2]}" if (found := PATH_ID.match(model)) else ""
            number = number if concept.id and PATH_ID.match(number) else ""
            separator = (re.search(layout.pattern, model) or [" > "])[0]
            row[roles["path"]] = number + separator.join(path[:-1] if has_term else path)
        else:
            steps = (path[:-1] or path) if has_term else path  # blank levels would mean "as in the row above"
            while len(levels) < len(steps):
                levels.append(len(header))
                last = header[levels[-2]]
                numbered = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), last)
                header.append(numbered if numbered != last else last and f"Level {len(levels)}")
            row += [""] * (len(header) - len(row))
            for column, name in zip(levels, steps, strict=False):
                row[column] = name
        branch = next(path[:depth] for depth in range(len(path) - 1, -1, -1) if path[:depth] in last_row)
        below[last_row[branch]].append((-len(branch), row))
    rows: Rows = []
    for at, row in enumerate(old):
        rows += [row] * (not additions) + [added for _, added in sorted(below[at], key=lambda one: one[0])]
    return [[*row, *[""] * (len(header) - len(row))] for row in rows]
