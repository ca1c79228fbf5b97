-- The dot product.
-- symmetric: yes
SELECT sum(hyponym_weight * hypernym_weight) AS shared_product
FROM shared
