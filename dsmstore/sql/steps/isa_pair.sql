-- What the is-a tables hold for each pair of known words. A word has factors only for a role that it has had.
SELECT
    hyponym_id,
    hypernym_id,
    coalesce(count, 0) AS stated,
    list_inner_product(narrow.factors::DOUBLE[], broad.factors::DOUBLE[]) AS smoothed
FROM pair_ids
LEFT JOIN dsm.isa USING (hyponym_id, hypernym_id)
LEFT JOIN dsm.hyponym_factors AS narrow ON narrow.word_id = hyponym_id
LEFT JOIN dsm.hypernym_factors AS broad ON broad.word_id = hypernym_id
