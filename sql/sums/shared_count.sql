-- The number of shared features.
SELECT sum(1) AS shared_count
FROM shared
