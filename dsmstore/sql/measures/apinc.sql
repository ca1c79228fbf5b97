-- APinc: average precision of u's ranked features at retrieving those that v ranks high.
-- formula: Σ_S P(rank_u) · (1 − rank_v / (#F_v + 1)) / #F_u
-- range: 0 to 1
-- source: Kotlerman, Dagan, Szpektor & Zhitomirsky-Geffet (2010)
SELECT (shared_precision - shared_precision_rank / (hypernym_features + 1)) / hyponym_features AS score
FROM overlap
