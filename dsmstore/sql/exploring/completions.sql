-- The words that start with $prefix: the word itself first, and then the commonest.
WITH known AS (
    SELECT word, key, frequency, 0 AS vector_frequency FROM dsm.words WHERE features > 0
    UNION ALL SELECT word, key, NULL, 0 FROM dsm.isa_words
    UNION ALL SELECT word, key, NULL, frequency FROM dsm.vectors
)
SELECT word, max(frequency) AS frequency
FROM known
WHERE starts_with(key, $key) OR starts_with(word, $prefix)
GROUP BY word
ORDER BY bool_or(key = $key OR word = $prefix) DESC, max(frequency) DESC NULLS LAST, max(vector_frequency) DESC, word
LIMIT $k
