-- APSyn: how high both words rank the features that their top 100 share. It is symmetric.
-- formula: Σ 2 / (rank_u + rank_v), over both top 100
-- range: 0 to 5.19
-- source: Santus, Chersoni, Lenci, Huang & Blache (2016)
SELECT shared_inverse_rank AS score
FROM overlap
