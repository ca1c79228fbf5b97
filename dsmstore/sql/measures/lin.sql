-- Lin: the share of both words' weight that lies on shared features. It is symmetric.
-- formula: Σ_S (w_u + w_v) / (Σ w_u + Σ w_v)
-- range: 0 to 1
-- source: Lin (1998)
SELECT least(1, (shared_hyponym + shared_hypernym) / (hyponym_total + hypernym_total)) AS score
FROM overlap
