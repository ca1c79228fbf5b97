-- The stored vectors that stand for each term: its own, or else those of its words that have one.
SELECT term, size, whole, word_id AS part_id
FROM (SELECT term AS piece, word_id FROM lookup WHERE word_id IS NOT NULL)
JOIN pieces USING (piece)
QUALIFY whole = bool_or(whole) OVER (PARTITION BY term)
