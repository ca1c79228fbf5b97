-- The distinct pairs of known words.
SELECT DISTINCT hyponym_id, hypernym_id
FROM resolved
WHERE hyponym_id IS NOT NULL AND hypernym_id IS NOT NULL
