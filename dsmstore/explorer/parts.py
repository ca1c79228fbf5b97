"""The parts of the Overview, Word and Pair screens. Each returns what its template in templates/parts/ shows."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from dsmstore.engines.quoting import literal
from dsmstore.explorer.visit import Visit
from dsmstore.formats.pages.marking import marked
from dsmstore.formats.pages.pair import pair_picture

Shown = dict[str, Any]
Part = Callable[[Visit], Shown]

BOTH = ("space", "embedding")
ANSWERS, NEIGHBOURS, TERMS, LINES = 8, 24, 40, 15  # rows that are shown at first
LINKS, FEATURES, FEATURES_OF_ONE_LINK = 12, 8, 40


def contents(visit: Visit) -> Shown:
    totals = "SELECT count(*) FROM words"
    has_features = "cosine" in visit.contents.methods
    return {
        "rows": visit.contents.info.to_dicts(),
        "words": visit.store.confined().page(totals if has_features else "SELECT count(*) FROM embeddings").item(),
        "command": visit.command("info"),
    }


def terms(visit: Visit) -> Shown:
    """List the store's best terms or, if it has no text and so no terms, its commonest words."""
    k = visit.number("terms", TERMS)
    if visit.contents.has_text:
        return {"terms": visit.store.terms(k).to_dicts(), "k": k, "command": visit.command("terms", k=k)}
    view = "words" if "cosine" in visit.contents.methods else "embeddings"
    query = f"SELECT word, frequency FROM {view} ORDER BY frequency DESC, word LIMIT {k}"
    words = visit.store.confined(space=visit.space, embedding=visit.embedding).page(query, limit=k)
    return {"words": words.to_dicts(), "k": k, "query": query}


def switches(visit: Visit) -> Shown:
    return {"choices": visit.choices()}


def reading(visit: Visit) -> Shown:
    names = [name for name in ("word", "hyponym", "hypernym") if visit.text(name)]
    return {"readings": {name: visit.look_up(visit.text(name)) for name in names}}


def hypernyms(visit: Visit) -> Shown:
    return _answers(visit, "hypernym")


def hyponyms(visit: Visit) -> Shown:
    return _answers(visit, "hyponym")


def _answers(visit: Visit, role: str) -> Shown:
    word, method, k, down = visit.text("word"), visit.method, visit.number(f"{role}s", ANSWERS), role == "hyponym"
    if not visit.text("anyway") and visit.look_up(word).is_misspelt:
        return {"is_misspelt": True, "role": role}
    found = visit.store.discover(
        [word], method, k, hyponyms=down, evidence=True, space=visit.space, embedding=visit.embedding
    )
    rows = found.drop_nulls(role).to_dicts()
    own = visit.store.spellings(word) if found["sentence"].count() else []
    for row in rows:
        row["pair"] = dict.fromkeys(("hyponym", "hypernym"), word) | {role: row[role]}
        spellings = dict.fromkeys(("hyponym", "hypernym"), own) | {role: [row[role]]}
        row["pieces"] = marked(row["sentence"] or "", spellings)
    command = visit.command("discover", word, switches=BOTH, m=method, k=k, hyponyms=down, evidence=True)
    return {"rows": rows, "role": role, "k": k, "command": command}


def neighbours(visit: Visit) -> Shown:
    word, k = visit.text("word"), visit.number("neighbours", NEIGHBOURS)
    method = next((name for name in ("embedding", "cosine") if name in visit.contents.methods), None)
    if method is None:
        return {"lacks": "The store has no features and no vectors."}
    found = visit.store.discover([word], method, k, space=visit.space, embedding=visit.embedding)
    command = visit.command("discover", word, switches=BOTH, m=method, k=k)
    return {"rows": found.drop_nulls("hypernym").to_dicts(), "k": k, "method": method, "command": command}


def features(visit: Visit) -> Shown:
    if "cosine" not in visit.contents.methods:
        return {"lacks": "The store has no tuples, so its words have no features."}
    found = visit.store.features(visit.text("word"), visit.number("features", FEATURES_OF_ONE_LINK), space=visit.space)
    if found.is_empty():
        return {}
    links = found["link"].unique(maintain_order=True)
    k = visit.number("features", max(FEATURES, FEATURES_OF_ONE_LINK // len(links)))
    shown = links.head(visit.number("links", LINKS)).to_list()
    listed = f"[{', '.join(map(literal, shown))}]"
    query = (
        f"FROM features WHERE word = {literal(found['word'][0])} AND link IN {listed}\n"
        f"QUALIFY row_number() OVER (PARTITION BY link ORDER BY weight DESC, context) <= {k}\n"
        f"ORDER BY list_position({listed}, link), weight DESC, context"
    )
    groups = [found.filter(link=link).head(k).to_dicts() for link in shown]
    return {"groups": groups, "links": len(links), "k": k, "query": query}


def concordance(visit: Visit) -> Shown:
    if not visit.contents.has_text:
        return {"lacks": "The store holds no text."}
    word, k = visit.text("word"), visit.number("lines", LINES)
    query = f"FROM concordance({literal(word)}) LIMIT {k}"
    return {"rows": visit.store.concordance(word, k).to_dicts(), "k": k, "query": query}


def feature_sentences(visit: Visit) -> Shown:
    return _sentences(visit, visit.text("word"), visit.text("link"), visit.text("context"), 2 * LINES)


def together(visit: Visit) -> Shown:
    """List the sentences in which both words of a pair occur, at any distance from each other."""
    return _sentences(visit, visit.text("hyponym"), "", visit.text("hypernym"), ANSWERS)


def _sentences(visit: Visit, word: str, link: str, context: str, k: int) -> Shown:
    if not visit.contents.has_text:
        return {"lacks": "The store holds no text."}
    k = visit.number("sentences", k)
    rows = visit.store.feature_sentences(word, link, context, k).to_dicts()
    for row in rows:
        line, start = row["before"] + row["word"] + row["after"], len(row["before"])
        spans = [(start, row["word"], "hyponym"), (row["offset"], row["context"], "hypernym")]
        (first, one, role), (second, other, other_role) = sorted(spans)
        row["pieces"] = [(line[:first], None), (one, role), (line[first + len(one) : second], None)]
        row["pieces"] += [(other, other_role), (line[second + len(other) :], None)]
    return {"rows": rows, "k": k, "python": f"store.feature_sentences({word!r}, {link!r}, {context!r}, k={k})"}


def explanation(visit: Visit) -> Shown:
    hyponym, hypernym, measures = visit.text("hyponym"), visit.text("hypernym"), visit.contents.methods
    rows = visit.store.explain(hyponym, hypernym, measures, space=visit.space, embedding=visit.embedding)
    picture = pair_picture(rows.to_dicts(), hyponym, hypernym, visit.store.spellings, visit.method)
    command = visit.command("explain", hyponym, hypernym, switches=BOTH, m=",".join(measures))
    return {"picture": Markup(picture), "command": command}


def listing(visit: Visit) -> Shown:
    return {"rows": visit.store.confined(space=visit.space, embedding=visit.embedding).listing().to_dicts()}


def arrangement(visit: Visit) -> Shown:
    return {"command": visit.command("taxonomy", **vars(visit.explored.arrangement), evidence=True)}


def documents(visit: Visit) -> Shown:
    """The documents that mention a concept of the saved taxonomy, or any concept below it."""
    if not visit.contents.has_text:
        return {"lacks": "The store holds no text."}
    if not visit.store.has_taxonomy():
        return {"lacks": "Save the taxonomy to the store, and its documents will be tagged."}
    k = visit.number("documents", ANSWERS)
    query = (
        "SELECT document, sum(count)::BIGINT AS mentions FROM tags JOIN ancestors USING (concept)\n"
        f"WHERE ancestor = {literal(visit.text('term'))} GROUP BY document ORDER BY mentions DESC, document LIMIT {k}"
    )
    return {"rows": visit.store.confined().page(query, limit=k).to_dicts(), "k": k, "query": query}


def saved(visit: Visit) -> Shown:
    return {"query": "FROM broader"}


# The function and the template of each part, by the part's name.
PARTS: dict[str, tuple[Part, str]] = {
    "contents": (contents, "contents"),
    "terms": (terms, "terms"),
    "switches": (switches, "switches"),
    "reading": (reading, "reading"),
    "hypernyms": (hypernyms, "answers"),
    "hyponyms": (hyponyms, "answers"),
    "neighbours": (neighbours, "neighbours"),
    "features": (features, "features"),
    "concordance": (concordance, "concordance"),
    "feature-sentences": (feature_sentences, "sentences"),
    "together": (together, "sentences"),
    "explanation": (explanation, "explanation"),
    "listing": (listing, "listing"),
    "arrangement": (arrangement, "part"),
    "documents": (documents, "documents"),
    "saved": (saved, "part"),
}
