-- SLQS on H, the entropy of each word's own unweighted row.
-- formula: 1 − H_u / H_v
-- range: up to 1; above 0 where v is the more general
-- source: Shwartz, Santus & Schlechtweg (2017)
SELECT 1 - hyponym_entropy / nullif(hypernym_entropy, 0) AS score
FROM overlap
