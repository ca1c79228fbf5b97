-- Cosine: how alike u and v are. It is symmetric, so it favours coordinates over hypernyms.
-- formula: Σ_S w_u·w_v / (‖u‖·‖v‖)
-- range: 0 to 1
-- source: Lenci & Benotto (2012), the baseline
SELECT least(1, shared_product / (hyponym_norm * hypernym_norm)) AS score
FROM overlap
