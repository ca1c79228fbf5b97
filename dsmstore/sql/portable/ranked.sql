-- What the step `word_totals` reads. An entropy is rounded as a store rounds it, to 2^-25 of a bit.
SELECT word AS word_id, weight, rank, floor(entropy * 33554432 + 0.5)::DOUBLE / 33554432 AS feature_entropy
FROM features
JOIN feature_marginals USING (link, context)
WHERE rank <= 50
UNION ALL
SELECT word, weight, rank, NULL
FROM features
WHERE rank > 50
