"""Translates DuckDB's SQL for PostgreSQL and Spark.

sqlglot does most of it. The rewrites here fix what sqlglot leaves unchanged, though the other engine would refuse it or
give it another meaning.
"""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from dsmstore.errors import QueryError

Rewrite = Callable[[Any], Any]  # gives the node's replacement, or None to keep it

# PostgreSQL's regular expressions have no \p{Zs}, \pZ or \x{200b}.
SPACES = r" \u00a0\u1680\u2000-\u200a\u202f\u205f\u3000"


def transpile(sql: str, dialect: str, names: Mapping[str, str] | None = None) -> str:
    """Translate a query. `names` maps a table such as `dsm.words`, or a parameter such as `$k`, to its new text."""
    return _transpile(sql, dialect, frozenset((names or {}).items()))


@lru_cache(1024)  # most steps are in every query
def _transpile(sql: str, dialect: str, renamed: frozenset[tuple[str, str]]) -> str:
    names = dict(renamed)

    def rename(node: Any) -> Any:
        if isinstance(node, exp.Placeholder):
            return exp.Var(this=names[f"${node.name}"])
        if isinstance(node, exp.Table) and (new := names.get(f"{node.db}.{node.name}".lstrip("."))):
            alias = node.args.get("alias") or exp.TableAlias(this=node.this)
            return exp.Table(this=exp.Var(this=new), alias=alias)
        return None

    return _rewritten(sql, dialect, [_joins_in_select, rename, *REWRITES[dialect]])


def with_float_rules(expression: str) -> str:
    """Spell out in an expression where DuckDB gives infinity or NaN, as for `1 / 0` and `sqrt(-1)`.

    PostgreSQL would raise an error there, and Spark would give NULL, which a sum skips.
    """
    return _rewritten(f"({expression})", "duckdb", [_float_rules])


def _rewritten(sql: str, dialect: str, rewrites: list[Rewrite]) -> str:
    try:
        tree = sqlglot.parse_one(sql, "duckdb")
        for rewrite in rewrites:
            for node in reversed(list(tree.walk())):  # from the leaves up, so that nothing is rewritten twice
                if (new := rewrite(node)) is not None:
                    node.replace(new)
        return tree.sql(dialect, pretty=True, max_text_width=110, unsupported_level=ErrorLevel.RAISE)
    except SqlglotError as error:
        raise QueryError(f"The SQL cannot be translated for {dialect}: {str(error).splitlines()[0]}") from None


def spark_literal(text: str) -> str:
    """Quote text for Spark. `$` and `;` are escaped, since Spark expands ${...} and some clients split at `;`."""
    return "'" + "".join(f"\\u{ord(c):04x}" if c in "\\'$;\n\r" else c for c in text) + "'"


def _calls(node: Any, function: str) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() == function


def _written(template: str, dialect: str, *arguments: Any) -> Any:
    """Parse a template in the given dialect, and put the arguments in place of `_0`, `_1` and so on."""
    tree = sqlglot.parse_one(template, dialect)
    for column in [column for column in tree.find_all(exp.Column) if column.name.startswith("_")]:
        column.replace(arguments[int(column.name[1:])].copy())
    return tree


def _joins_in_select(node: Any) -> Any:
    """In `(FROM a JOIN b)`, sqlglot attaches the join to the table. Move it to the SELECT."""
    if isinstance(node, exp.From) and node.parent_select and (joins := node.this.args.pop("joins", None)):
        node.parent_select.set("joins", joins)
    return None


def _float_rules(node: Any) -> Any:
    if not (cases := FLOAT_RULES.get(type(node))):
        return None
    operands = [exp.paren(one) for one in (node.this, node.expression) if one is not None]
    return _written(f"CASE {cases} ELSE _2 END", "duckdb", operands[0], operands[-1], node)


def _both(node: Any) -> Any:
    """The rewrites that both PostgreSQL and Spark need."""
    if _calls(node, "isfinite"):  # both engines rank NaN above infinity
        return _written("(abs(_0) < CAST('Infinity' AS DOUBLE))", "duckdb", *node.expressions)
    if isinstance(node, exp.Log):  # with one argument, Spark's is natural; with two, PostgreSQL's takes no doubles
        base, number = (node.this, node.expression) if node.expression else (exp.convert(10), node.this)
        return _written("(ln(_0) / ln(CAST(_1 AS DOUBLE)))", "duckdb", number, base)
    if isinstance(node, exp.Join) and node.kind == "SEMI" and node.args.get("using"):
        (column,) = node.args["using"]
        inside = exp.select(exp.column(column)).from_(node.this)
        select: Any = node.parent
        select.where(exp.column(column).isin(query=inside), copy=False)
        node.pop()
    return None


def _aliases_written_out(node: Any) -> Any:
    """Replace an alias by its expression, as in `SELECT a + 1 AS b, 2 * b`. Only DuckDB allows the alias."""
    if isinstance(node, exp.Select):
        aliases: dict[str, Any] = {}
        for part in [*node.expressions, *filter(None, map(node.args.get, ["where", "having"]))]:
            columns = [column for column in part.find_all(exp.Column) if not column.table]
            for column in (column for column in columns if column.name in aliases):
                column.replace(exp.paren(aliases[column.name]))
            if isinstance(part, exp.Alias) and part.alias not in [column.name for column in columns]:
                aliases[part.alias] = part.this
    return None


def _postgres(node: Any) -> Any:
    if isinstance(node, exp.Subquery) and isinstance(node.parent, exp.From | exp.Join) and not node.alias:
        name = "nested" if node.parent.index is None else f"joined{node.parent.index + 1}"  # PostgreSQL 15 needs one
        node.set("alias", exp.TableAlias(this=exp.to_identifier(name)))
    if _calls(node, "nfc_normalize"):  # all text goes through this call, so make it sort by bytes here
        return exp.paren(exp.Collate(this=exp.func("normalize", *node.expressions, exp.var("NFC")), expression=C))
    if isinstance(node, exp.Lower):  # the database's own locale may know only ASCII
        return _written(f'(lower({SIMPLE_CASE} COLLATE "und-x-icu") COLLATE "C")', "postgres", node.this)
    if isinstance(node, exp.Upper):
        return _written('(upper(_0 COLLATE "und-x-icu") COLLATE "C")', "postgres", node.this)
    if _calls(node, "list_inner_product"):
        return _written("(SELECT sum(a * b) FROM unnest(_0, _1) AS products(a, b))", "postgres", *node.expressions)
    if isinstance(node, exp.RegexpExtract):
        return exp.Anonymous(this="substring", expressions=[node.this, node.expression])
    if isinstance(node, exp.Literal) and node.is_string and (r"\p" in node.name or r"\x{" in node.name):
        pattern = re.sub(r"\\x\{(\w{4})\}", r"\\u\1", node.name)
        return exp.convert(pattern.replace(r"\p{Zs}", SPACES).replace(r"\pZ", SPACES + r"\u2028\u2029"))
    if isinstance(node, exp.Cast) and node.to.is_type("float"):  # PostgreSQL raises an error on underflow
        return _written("CAST(CASE WHEN abs(_0) < 1e-45 THEN 0 ELSE _0 END AS REAL)", "postgres", node.this)
    return None


def _inner_with_written_out(node: Any) -> Any:
    """Turn the WITH clause of a subquery into subqueries. sqlglot would move it outside, away from what it reads."""
    if isinstance(node, exp.With) and (query := node.parent) and query.parent:
        for step in list(node.expressions):
            step.pop()
            for table in [one for one in query.find_all(exp.Table) if one.name.lower() == step.alias.lower()]:
                alias = table.args.get("alias") or step.args["alias"]
                table.replace(exp.Subquery(this=step.this.copy(), alias=alias.copy()))
        node.pop()
    return None


def _lists_zipped(node: Any) -> Any:
    """`SELECT unnest(a) AS x, unnest(b) AS y` reads two lists side by side. Spark would pair all their items."""
    lists = [one.unalias() for one in node.expressions] if isinstance(node, exp.Select) else []
    if len(lists) > 1 and all(isinstance(one, exp.Explode) for one in lists):
        zipped = exp.Anonymous(this="arrays_zip", expressions=[one.this for one in lists])
        rows = exp.Anonymous(this="inline", expressions=[zipped])
        node.set("expressions", [exp.Aliases(this=rows, expressions=[one.args["alias"] for one in node.expressions])])
    return None


def _spark(node: Any) -> Any:
    if isinstance(node, exp.ArrayAgg) and isinstance(node.this, exp.Order):  # sqlglot would drop the order
        in_order = "transform(array_sort(collect_list(struct(_0 AS place, _1 AS item))), pair -> pair.item)"
        return _written(in_order, "spark", node.this.expressions[0].this, node.this.this)
    if _calls(node, "nfc_normalize"):
        return _written(SPARK_NFC.format("_0"), "spark", *node.expressions)
    if isinstance(node, exp.Lower):
        return _written(f"lower({SIMPLE_CASE})", "spark", node.this)
    if _calls(node, "list_inner_product"):
        dot = "aggregate(zip_with(_0, _1, (a, b) -> a * b), CAST(0 AS DOUBLE), (a, b) -> a + b)"
        return _written(dot, "spark", *node.expressions)
    if isinstance(node, exp.RegexpReplace) and (text := node.args["replacement"]).is_string:
        # Spark writes a group as $1, and DuckDB as \1.
        text.replace(exp.convert(re.sub(r"\\(\d)", r"$\1", text.name.replace("$", r"\$"))))
    if isinstance(node, exp.Left) and isinstance(node.expression, exp.Neg):  # Spark gives '' for a negative length
        return _written("left(_0, length(_0) - _1)", "spark", node.this, node.expression.this)
    return None


INFINITY, NAN = "CAST('Infinity' AS DOUBLE)", "CAST('NaN' AS DOUBLE)"
# _0 is the first operand, and _1 the last.
FLOAT_RULES: dict[type, str] = {
    exp.Div: f"WHEN _1 = 0 THEN _0 * {INFINITY}",
    exp.Sqrt: f"WHEN _0 < 0 THEN {NAN}",
    exp.Exp: f"WHEN _0 > 709.78 THEN _0 * {INFINITY} WHEN _0 < -745 THEN 0",
    exp.Pow: f"WHEN _0 = 0 AND _1 < 0 THEN {INFINITY} WHEN _0 < 0 AND _1 <> floor(_1) THEN {NAN}",
} | dict.fromkeys([exp.Ln, exp.Log], f"WHEN _1 = 0 THEN -{INFINITY} WHEN _1 < 0 THEN {NAN}")
C = exp.to_identifier("C", quoted=True)
# DuckDB lowers one letter at a time. These are the two letters for which ICU and Java do anything else.
SIMPLE_CASE = "translate(_0, 'İΣ', 'iσ')"
# Spark has no such function, but it has ICU.
SPARK_NFC = "reflect('com.ibm.icu.text.Normalizer', 'compose', coalesce({}, ''), false)"
REWRITES: dict[str, list[Rewrite]] = {
    "duckdb": [],
    "postgres": [_aliases_written_out, _both, _postgres],
    "spark": [_inner_with_written_out, _lists_zipped, _aliases_written_out, _both, _spark],
}
