-- The weighted features of each word, with their ranks.
SELECT word, link, context, weight, rank
FROM (
    SELECT *, row_number() OVER (PARTITION BY word ORDER BY weight DESC, link, context) AS rank
    FROM (
        SELECT word, link, context, least(weight, 3.4028234e38)::FLOAT AS weight
        FROM weighted
        WHERE weight > 1e-13 * least(observed, 100)  -- rounding can leave ln(1) a hair above 0
    ) AS singles
    WHERE weight > 0 AND weight >= $min_weight::FLOAT
) AS ranks
WHERE $top_features IS NULL OR rank <= $top_features
