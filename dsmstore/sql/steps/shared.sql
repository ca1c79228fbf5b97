-- What a measure's aggregates read. The engine skips the window unless one of them needs it.
SELECT
    hyponym_id,
    hypernym_id,
    feature_id,
    hyponym_weight::DOUBLE AS hyponym_weight,
    hypernym_weight::DOUBLE AS hypernym_weight,
    hyponym_rank::DOUBLE AS hyponym_rank,
    hypernym_rank::DOUBLE AS hypernym_rank,
    (row_number() OVER (PARTITION BY hyponym_id, hypernym_id ORDER BY hyponym_rank))::DOUBLE AS shared_rank
FROM pair_features
