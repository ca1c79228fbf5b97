-- The totals of each word of a space.
SELECT
    word_id,
    count(*)::INTEGER AS features,
    sum(weight::DOUBLE) AS total,
    sqrt(sum(weight::DOUBLE * weight::DOUBLE)) AS norm,
    median(feature_entropy) FILTER (WHERE rank <= 50) AS feature_entropy
FROM ranked
GROUP BY word_id
