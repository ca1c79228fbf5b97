-- The entropy of a group's shares, in bits and in one pass. A single value gives exactly 0.
SELECT CASE
    WHEN count(*) > 1 THEN greatest(0, log2(sum(observed)) - sum(observed * log2(observed)) / sum(observed))
    ELSE 0
END AS entropy
FROM observations
