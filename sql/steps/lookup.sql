-- The word that each term means. An unknown term has no row, and an ambiguous one has only `choices`.
-- The exact spelling wins, then the same word without case, then one with or without a suffix.
SELECT
    term,
    CASE WHEN count(*) = 1 THEN min(word_id) END AS word_id,
    CASE WHEN count(*) > 1 THEN string_agg(word, ', ' ORDER BY word) END AS choices
FROM (
    SELECT term, word_id, word
    FROM (
        SELECT term, typed, folded AS key, NULL AS suffix FROM spellings
        UNION ALL
        SELECT term, typed, stem, suffix FROM spellings WHERE suffix IS NOT NULL
    ) AS tried
    JOIN vocabulary USING (key)
    WHERE coalesce(suffix = pos, true)  -- one suffix never matches another
    QUALIFY rank() OVER (
        PARTITION BY term
        ORDER BY
            word <> typed,
            pos IS DISTINCT FROM suffix,
            pos IS DISTINCT FROM 'n',
            replace(left(word, length(key)), '_', ' ') <> replace(left(typed, length(key)), '_', ' ')
    ) = 1
)
GROUP BY term
