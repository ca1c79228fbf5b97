-- SVD-smoothed PPMI of the is-a counts, which also scores pairs that no sentence states.
-- formula: the (u, v) entry of the rank-50 SVD of the PPMI of the is-a counts
-- range: any; above 0 is evidence
-- source: Roller, Kiela & Nickel (2018)
SELECT CASE WHEN abs(smoothed) > 1e-6 THEN smoothed ELSE 0 END AS score  -- anything less is rounding
FROM isa_pair
