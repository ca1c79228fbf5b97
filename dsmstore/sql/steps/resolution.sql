-- All that lookup says of each term, found or not. Only what may be a noun has a stem.
SELECT
    term,
    coalesce(word_id, -1)::INTEGER AS word_id,
    choices,
    coalesce(is_guess, false) AS is_guess,
    CASE WHEN folded <> '' AND coalesce(suffix, 'n') = 'n' THEN stem END AS stem
FROM spellings
LEFT JOIN lookup USING (term)
