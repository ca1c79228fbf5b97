-- WeedsPrec: the share of u's weight that lies on features which v has too.
-- formula: Σ_S w_u / Σ w_u
-- range: 0 to 1
-- source: Weeds & Weir (2003); Lenci & Benotto (2012), equation 1
SELECT least(1, shared_hyponym / hyponym_total) AS score
FROM overlap
