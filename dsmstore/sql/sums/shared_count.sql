-- The number of shared features.
-- symmetric: yes
SELECT sum(1) AS shared_count
FROM shared
