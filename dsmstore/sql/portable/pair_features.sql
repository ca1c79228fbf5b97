-- The feature join, for engines other than DuckDB. Its key holds a word, so a common feature spreads over all tasks.
SELECT
    hyponym_id,
    narrow.weight AS hyponym_weight,
    narrow.rank AS hyponym_rank,
    hypernym_id,
    broad.weight AS hypernym_weight,
    broad.rank AS hypernym_rank,
    narrow.feature_id
FROM pair_ids
JOIN dsm.weights AS narrow ON narrow.word_id = hyponym_id
JOIN (FROM dsm.weights WHERE word_id IN (SELECT hypernym_id FROM pair_ids)) AS broad
    ON broad.word_id = hypernym_id AND broad.feature_id = narrow.feature_id
