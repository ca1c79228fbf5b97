-- The weight that both words have.
-- symmetric: yes
SELECT sum(least(hyponym_weight, hypernym_weight)) AS shared_min
FROM shared
