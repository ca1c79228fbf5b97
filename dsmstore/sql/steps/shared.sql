-- What the files in sums/ add up. The engine skips the window unless a sum reads it.
SELECT
    hyponym_id,
    hypernym_id,
    hyponym_weight::DOUBLE AS hyponym_weight,
    hypernym_weight::DOUBLE AS hypernym_weight,
    hyponym_rank::DOUBLE AS hyponym_rank,
    hypernym_rank::DOUBLE AS hypernym_rank,
    row_number() OVER (PARTITION BY hyponym_id, hypernym_id ORDER BY hyponym_rank) AS shared_rank
FROM pair_features
