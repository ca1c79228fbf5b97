-- The word that a misspelt term most likely meant.
SELECT word
FROM vocabulary
WHERE jaro_winkler_similarity(key, regexp_replace(lower($term), '-[nvjr]$', '')) > 0.9
    AND length($term) - length(key) <= 4
ORDER BY jaro_winkler_similarity(key, regexp_replace(lower($term), '-[nvjr]$', '')) DESC, word
LIMIT 1
