-- The terms that have no vector of their own, with the words that make one. All spellings of a term are one phrase.
SELECT *, (dense_rank() OVER (ORDER BY word) - 1)::INTEGER AS phrase_id
FROM (
    SELECT
        term,
        trim(regexp_replace(lower(nfc_normalize(term)), '[\s\pZ_]+', ' ', 'g')) AS word,
        size,
        list_sort(list(part_id)) AS parts
    FROM parts
    GROUP BY term, size
)
ORDER BY word, size, parts
