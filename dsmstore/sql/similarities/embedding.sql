-- The cosine of two dense vectors. A term has its own vector, or else the average of its words' vectors.
-- formula: u·v / (‖u‖·‖v‖)
-- range: -1 to 1
-- source: Maldonado & Klubička (2018), with vectors for multiword terms
SELECT greatest(-1, least(1, coalesce(product / nullif(hyponym_norm * hypernym_norm, 0), 0))) AS score
FROM products
