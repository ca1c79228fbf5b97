-- The hyponym's strongest features that the hypernym has too. Only its top 50 are tried.
SELECT pair, rank, link || ':' || context AS detail
FROM (
    SELECT pair, link_id, context_id, row_number() OVER (PARTITION BY pair ORDER BY narrow.rank) AS rank
    FROM (FROM dsm.weights JOIN feature_pairs ON word_id = hyponym_id WHERE rank <= 50) AS narrow
    SEMI JOIN dsm.weights AS broad ON broad.word_id = hypernym_id AND broad.feature_id = narrow.feature_id
)
JOIN dsm.links USING (link_id)
JOIN dsm.contexts USING (context_id)
WHERE rank <= $top
