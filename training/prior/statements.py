"""Is-a pairs that the openly licensed corpora state. They add recent terms, and the everyday names of kinds."""

import dsmstore

CORPORA = ("simplewiki", "medical", "music")
# A pair counts if it is stated twice, or once as a definition, and more often than its reverse.
# A hypernym keeps few of the names below it, or most pairs would be "somebody is an actor".
RELIABLE_PAIRS = r"""
WITH pairs AS (
    SELECT lower(hyponym) AS hyponym, lower(hypernym) AS hypernym, count(DISTINCT sentence) AS statements,
           bool_or(is_definition) AS is_defined, bool_or(contains(sentence, lower(hyponym))) AS is_common_noun
    FROM sentences GROUP BY 1, 2
)
SELECT pair.hyponym, pair.hypernym
FROM pairs AS pair LEFT JOIN pairs AS reverse ON (reverse.hyponym, reverse.hypernym) = (pair.hypernym, pair.hyponym)
WHERE (pair.statements > 1 OR pair.is_defined) AND pair.statements > 2 * coalesce(reverse.statements, 0)
  AND regexp_full_match(pair.hyponym, '[\w -]{3,40}') AND NOT ends_with(pair.hyponym, ' ' || pair.hypernym)
QUALIFY count(*) OVER (PARTITION BY pair.hypernym) >= 3
    AND row_number() OVER (
        PARTITION BY pair.hypernym ORDER BY pair.is_common_noun DESC, pair.statements DESC, md5(pair.hyponym)
    ) <= if(pair.is_common_noun, 200, 12)
ORDER BY ALL
"""


def stated_pairs(data, work):
    pairs = []
    for corpus in CORPORA:
        if not (work / corpus).exists():
            dsmstore.extract(work / corpus, data / "corpus" / f"{corpus}.txt.zst")
        pairs += dsmstore.open(work / corpus).sql(RELIABLE_PAIRS).rows()
    return list(dict.fromkeys(pairs))
