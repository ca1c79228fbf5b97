-- The word that each term means. An unknown term has no row, and an ambiguous one has only `choices`.
-- The exact spelling wins, then the same word without case, then one with or without a suffix, and then a guess.
SELECT
    term,
    CASE WHEN count(*) = 1 THEN min(word_id) END AS word_id,
    CASE WHEN count(*) > 1 THEN string_agg(word, ', ' ORDER BY word) END AS choices,
    min(distance) > 0 AS is_guess
FROM (
    SELECT term, word_id, word, distance
    FROM (
        SELECT term, typed, folded AS key, NULL AS suffix, 0 AS distance, false AS is_plain FROM spellings
        UNION ALL
        SELECT term, typed, stem, suffix, 0, false FROM spellings WHERE suffix IS NOT NULL
        UNION ALL
        SELECT term, typed, plain, NULL, 0, true FROM spellings WHERE plain <> folded
        UNION ALL
        SELECT DISTINCT term, key, key, 'n', distance, false FROM guesses
    ) AS tried
    JOIN vocabulary USING (key)
    WHERE coalesce(suffix = pos, true)  -- one suffix never matches another
    QUALIFY rank() OVER (
        PARTITION BY term
        ORDER BY
            distance,
            is_plain,
            word <> typed,
            pos IS DISTINCT FROM suffix,
            pos IS DISTINCT FROM 'n',
            replace(left(word, length(key)), '_', ' ') <> replace(left(typed, length(key)), '_', ' '),
            (strpos(word, '_') > 0) <> (strpos(typed, '_') > 0)
    ) = 1
)
GROUP BY term
