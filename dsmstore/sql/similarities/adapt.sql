-- The ADAPT predictor: the cosine, where a multiword term is always the average of its words, and every
-- answer is a single word.
-- formula: u·v / (‖u‖·‖v‖)
-- range: -1 to 1
-- source: Maldonado & Klubička (2018), section 3
SELECT embedding AS score
FROM products
