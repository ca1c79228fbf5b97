-- WordNet's nouns: a row for each sense of each word. `hypernyms` are the nearest, and `ancestors` all, nearest first.
WITH above AS (
    SELECT
        ancestors.synset,
        list(label ORDER BY label) FILTER (distance = 1) AS hypernyms,
        list(label ORDER BY distance, label) AS ancestors
    FROM ancestors
    JOIN labels ON labels.synset = ancestor AND is_preferred
    GROUP BY ancestors.synset
),
named AS (SELECT synset, list(label ORDER BY is_preferred DESC, label) AS names FROM labels GROUP BY synset)
SELECT
    label AS word,
    rank AS sense,
    printf('%08d-n', wordnet_id) AS synset,
    list_filter(names, lambda name: name <> label) AS synonyms,
    coalesce(hypernyms, []) AS hypernyms,
    coalesce(above.ancestors, []) AS ancestors,
    definition
FROM labels
JOIN named USING (synset)
JOIN definitions USING (synset)
LEFT JOIN above USING (synset)
