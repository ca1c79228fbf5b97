-- Hearst: how often a pattern such as "v such as u" says that u is a v.
-- formula: the weight of the tuple (u, isa, v)
-- range: 0 or more
-- source: Hearst (1992)
SELECT stated AS score
FROM isa_pair
