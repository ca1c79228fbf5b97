-- One vocabulary for all the evidence. Spellings that lookup takes to the same ids everywhere are one word.
SELECT
    word,
    pos,
    key,
    word = lower(word) AS is_lower,
    coalesce(space_id, -1) AS space_id,
    coalesce(vector_id, -1) AS vector_id,
    coalesce(isa_id, -1) AS isa_id
FROM (
    SELECT * EXCLUDE (source) FROM stored_words ANTI JOIN contested ON term = word
    UNION ALL BY NAME
    SELECT word, pos, key, space.word_id AS space_id, vectors.word_id AS vector_id, isa.word_id AS isa_id
    FROM stored_words
    SEMI JOIN contested ON term = word
    LEFT JOIN space_lookup AS space ON space.term = word
    LEFT JOIN vector_lookup AS vectors ON vectors.term = word
    LEFT JOIN isa_lookup AS isa ON isa.term = word
    QUALIFY row_number() OVER (PARTITION BY space.word_id, vectors.word_id, isa.word_id ORDER BY source, word) = 1
)
ORDER BY word
