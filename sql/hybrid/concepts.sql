-- Spellings of one word, such as `Drug` and `drugs`, are one concept. The first gives it its label.
SELECT min(position) AS position, arg_min(word_id, position) AS word_id, list(term ORDER BY position) AS labels
FROM terms
LEFT JOIN plain USING (word_id)
GROUP BY coalesce(plain, -position)
