-- SLQS: v's typical features are less informative than u's. E is the median entropy of the top 50.
-- formula: 1 − E_u / E_v
-- range: up to 1; above 0 where v is the more general
-- source: Santus, Lenci, Lu & Schulte im Walde (2014)
SELECT 1 - hyponym_feature_entropy / nullif(hypernym_feature_entropy, 0) AS score
FROM overlap
