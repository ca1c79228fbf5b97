-- The dot product.
SELECT sum(hyponym_weight * hypernym_weight) AS shared_product
FROM shared
