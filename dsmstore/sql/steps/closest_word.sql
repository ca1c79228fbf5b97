-- The word that a misspelt term most likely meant: of the words that are fewest edits away, the commonest.
WITH typed AS (SELECT regexp_replace(lower($term), '-[nvjr]$', '') AS text)
SELECT word
FROM (
    SELECT word, damerau_levenshtein(key, text) AS edits, text
    FROM vocabulary, typed
    WHERE abs(length(text) - length(key)) <= 2 AND jaro_winkler_similarity(key, text) > 0.8
)
LEFT JOIN (SELECT word, frequency FROM dsm.words) USING (word)
WHERE edits <= CASE WHEN length(text) > 7 THEN 2 WHEN length(text) > 3 THEN 1 ELSE 0 END
ORDER BY edits, frequency DESC NULLS LAST, word
LIMIT 1
