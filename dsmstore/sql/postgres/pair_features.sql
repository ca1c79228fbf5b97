-- The feature join, as two index scans for each pair. OFFSET 0 keeps the planner from any other order.
SELECT hyponym_id, hyponym_weight, hyponym_rank, hypernym_id, hypernym_weight, hypernym_rank, feature_id
FROM pair_ids
CROSS JOIN LATERAL (
    SELECT narrow.weight, narrow.rank, broad.weight, broad.rank, feature_id
    FROM (SELECT * FROM dsm.weights AS weights WHERE word_id = hyponym_id OFFSET 0) AS narrow
    JOIN (SELECT * FROM dsm.weights AS weights WHERE word_id = hypernym_id OFFSET 0) AS broad
        USING (feature_id)
    OFFSET 0
) AS joined(hyponym_weight, hyponym_rank, hypernym_weight, hypernym_rank, feature_id)
