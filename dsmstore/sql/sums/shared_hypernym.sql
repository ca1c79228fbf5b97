-- The hypernym's weight on shared features.
SELECT sum(hypernym_weight) AS shared_hypernym
FROM shared
