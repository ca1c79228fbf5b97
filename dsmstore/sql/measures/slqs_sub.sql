-- SLQS as a difference, in bits.
-- formula: E_v − E_u
-- range: any; above 0 where v is the more general
-- source: Shwartz, Santus & Schlechtweg (2017)
SELECT hypernym_feature_entropy - hyponym_feature_entropy AS score
FROM overlap
