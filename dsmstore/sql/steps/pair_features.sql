-- The feature join: a row for each feature that both words of a pair have.
-- The pair is part of the join key, so a feature that every word has costs one row for each pair.
-- Only inner joins stay cheap when a macro is called on every row of a table.
SELECT
    hyponym_id,
    narrow.weight AS hyponym_weight,
    narrow.rank AS hyponym_rank,
    hypernym_id,
    broad.weight AS hypernym_weight,
    broad.rank AS hypernym_rank,
    narrow.feature_id
FROM dsm.weights AS broad
JOIN (FROM dsm.weights JOIN pair_ids ON word_id = hyponym_id) AS narrow
    ON broad.word_id = hypernym_id
    -- Adding the word to both sides stops the planner from joining on the feature alone first.
    AND broad.feature_id + broad.word_id::BIGINT = narrow.feature_id + hypernym_id::BIGINT
