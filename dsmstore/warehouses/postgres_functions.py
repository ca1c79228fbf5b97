"""The macros of a store as PostgreSQL functions. They take the same arguments, and look words up in the same way."""

from typing import NamedTuple

from dsmstore.catalog.catalog import ONE_PAIR
from dsmstore.discovery.isa import IsA
from dsmstore.engines.quoting import identifier, literal
from dsmstore.engines.scripts import scripts
from dsmstore.models.spaces.measures import LENCI_BENOTTO, Measure
from dsmstore.models.spaces.steps import roles
from dsmstore.warehouses.plans import Scorer, Writer, every_scorer, name_of, portable, scoring, searching
from dsmstore.warehouses.queries import ONE_TERM, stored_search, with_scores
from dsmstore.warehouses.searches import FALLBACK, HYBRID, UNKNOWN, USUAL_K, not_held, summary, too_deep

PAIR = ("u text", "v text")
NUMBER = "double precision"


class Function(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    returns: str
    summary: str
    body: str
    language: str = "sql"

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(parameter.split()[1] for parameter in self.parameters)})"

    def definition(self, schema: str) -> str:
        """Return the SQL that follows CREATE. JIT is off, as compiling these queries takes longer than running them."""
        head = f"OR REPLACE FUNCTION {schema}{self.name}({', '.join(self.parameters)}) RETURNS {self.returns}"
        return f"{head} LANGUAGE {self.language} STABLE SET jit = off AS {literal(self.body)}"


def functions(writer: Writer, schema: str, own_measures: list[Measure]) -> list[Function]:
    scorers = every_scorer(map(portable, own_measures))

    def of_measure(name: str, scorer: Scorer) -> Function:
        described = scorer if isinstance(scorer, Measure) else IsA.methods()[name]
        return Function(
            name, PAIR, NUMBER, described.summary, of_pair(f"SELECT {identifier(name)} FROM scores", scorer)
        )

    def of_pair(select: str, *some: Scorer) -> str:
        return writer.write(select, {"pairs": ONE_PAIR} | (scoring(list(some)) if some else {}))

    scores = ", ".join(f"{name} {NUMBER}" for name in LENCI_BENOTTO)
    scored = f"TABLE (hyponym text, hypernym text, {scores}, missing text)"
    five = of_pair(with_scores(list(LENCI_BENOTTO), "hyponym, hypernym"), *map(scorers.__getitem__, LENCI_BENOTTO))
    each_row = literal(f"SELECT scored.* FROM %s AS given, {schema.replace('%', '%%')}score(%s) AS scored")
    of_table = f"BEGIN RETURN QUERY EXECUTE format({each_row}, pairs, 'given.hyponym::text, given.hypernym::text'); END"
    features = "link text, context text, hyponym_weight real, hypernym_weight real, hyponym_rank int, hypernym_rank int"
    shared = scripts("macros")["shared_features"]
    return [
        *(of_measure(name, scorer) for name, scorer in scorers.items()),
        Function("score", PAIR, scored, "The five measures of Lenci & Benotto for one pair.", five),
        Function("score_pairs", ("pairs regclass",), scored, "score() for each row of a table.", of_table, "plpgsql"),
        Function("shared_features", PAIR, f"TABLE ({features})", shared.summary, of_pair(shared.body)),
        *(_search(writer, list(scorers.values()), hyponyms) for hyponyms in (False, True)),
    ]


def _search(writer: Writer, scorers: list[Scorer], hyponyms: bool) -> Function:
    """Return the PostgreSQL function hypernyms() or hyponyms().

    It plans only the chosen measure's query, so the tables of other measures need not exist.
    """
    role = roles(hyponyms)[1]
    searches = {name_of(scorer): searching(scorer, hyponyms) for scorer in scorers} | {HYBRID: stored_search(hyponyms)}
    branches = "".join(
        f"WHEN {literal(name)} THEN RETURN QUERY\n{writer.write(select, steps | {'asked': ONE_TERM})};\n"
        for name, (select, steps) in searches.items()
    )
    unknown = writer.write("SELECT 1 FROM terms WHERE word_id IS NULL", searches[HYBRID][1] | {"asked": ONE_TERM})
    body = f"""#variable_conflict use_column
DECLARE depth integer := (SELECT {role}_depth FROM {writer.names["dsm.depths"]});
BEGIN
IF measure IS NULL AND depth > 0 THEN
    measure := '{HYBRID}';
ELSIF measure IS NULL THEN
    RAISE NOTICE {literal(summary(role, None))};
    measure := '{FALLBACK}';
END IF;
IF lower(measure) = '{HYBRID}' THEN
    IF coalesce(depth, 0) = 0 THEN RAISE EXCEPTION {literal(not_held(role))}; END IF;
    IF k > depth THEN RAISE EXCEPTION {literal(too_deep(role, "%"))}, depth; END IF;
    IF EXISTS ({unknown}) THEN RAISE NOTICE {literal(f"The store lacks %. {UNKNOWN}")}, u; END IF;
END IF;
k := coalesce(k, {USUAL_K});
CASE lower(measure)
{branches}ELSE RAISE EXCEPTION 'There is no measure named % in this export', measure;
END CASE;
END"""
    return Function(
        f"{role}s",
        ("u text", "k integer DEFAULT NULL", "measure text DEFAULT NULL"),
        f"TABLE (term text, rank bigint, {role} text, score {NUMBER})",
        f"The best k {role}s of a term: by {HYBRID} if it was exported with --{role}s, and otherwise by {FALLBACK}.",
        body,
        "plpgsql",
    )
