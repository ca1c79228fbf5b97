-- The terms of shared_precision, each times the feature's rank for the hypernym.
SELECT sum(shared_rank / hyponym_rank * hypernym_rank) AS shared_precision_rank
FROM shared
