-- The terms that have no vector of their own, with the words that make one. `word` is alike for all spellings.
SELECT term, trim(regexp_replace(lower(nfc_normalize(term)), '[\s\pZ_]+', ' ', 'g')) AS word, size, list_sort(list(part_id)) AS parts
FROM parts
WHERE NOT whole
GROUP BY term, size
