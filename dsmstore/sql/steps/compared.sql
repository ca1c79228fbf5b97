-- For one pair, every feature that either word has. The other's weight is NULL where it has none.
SELECT
    link,
    context,
    narrow.weight AS hyponym_weight,
    broad.weight AS hypernym_weight,
    narrow.rank AS hyponym_rank,
    broad.rank AS hypernym_rank
FROM (FROM dsm.weights SEMI JOIN pair_ids ON word_id = hyponym_id) AS narrow
FULL JOIN (FROM dsm.weights SEMI JOIN pair_ids ON word_id = hypernym_id) AS broad USING (link_id, context_id)
JOIN dsm.links USING (link_id)
JOIN dsm.contexts USING (context_id)
