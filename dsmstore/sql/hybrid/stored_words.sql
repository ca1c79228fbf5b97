-- Each spelling that any kind of evidence has, with its id there. `source` is the first kind that has it.
SELECT
    word,
    min(source) AS source,
    min(pos) AS pos,
    min(key) AS key,
    min(word_id) FILTER (source = 0) AS space_id,
    min(word_id) FILTER (source = 1) AS vector_id,
    min(word_id) FILTER (source = 2) AS isa_id
FROM (
    SELECT 0 AS source, * FROM space_words
    UNION ALL
    SELECT 1, * FROM vector_words
    UNION ALL
    SELECT 2, * FROM isa_words
)
GROUP BY word
