-- The feature join for a search: a row for each feature that a term shares with any word.
SELECT
    term.word_id AS term_id,
    term.weight AS term_weight,
    term.rank AS term_rank,
    other.word_id AS other_id,
    other.weight AS other_weight,
    other.rank AS other_rank,
    feature_id
FROM dsm.weights AS other
JOIN (FROM dsm.weights SEMI JOIN sought USING (word_id)) AS term USING (feature_id)
