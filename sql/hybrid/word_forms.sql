-- What a term has in common with others by its spelling alone: its endings, and the words inside it.
SELECT word_id, '-' || right(key, letters) AS form
FROM word_keys, (VALUES (3), (4), (5), (6), (8), (11)) AS endings(letters)
WHERE length(key) >= letters
UNION ALL
SELECT word_id, unnest(string_split(key, ' '))
FROM word_keys
