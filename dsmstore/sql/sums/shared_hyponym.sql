-- The hyponym's weight on shared features.
SELECT sum(hyponym_weight) AS shared_hyponym
FROM shared
