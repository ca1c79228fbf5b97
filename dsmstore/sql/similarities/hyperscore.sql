-- HyperScore: the cosine, times how much longer v is than u. It is made for HyperVec vectors.
-- formula: cos(u, v) · ‖v‖/‖u‖
-- range: any number
-- source: Nguyen, Köper, Schulte im Walde & Vu (2017)
SELECT coalesce(embedding * hypernym_norm / nullif(hyponym_norm, 0), 0) AS score
FROM products
