-- ClarkeDE: the share of u's weight that v matches or exceeds.
-- formula: Σ_S min(w_u, w_v) / Σ w_u
-- range: 0 to 1
-- source: Clarke (2009); Lenci & Benotto (2012), equation 3
SELECT least(1, shared_min / hyponym_total) AS score
FROM overlap
