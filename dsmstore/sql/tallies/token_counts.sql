-- The occurrences of a tuple.
SELECT word, link, context, count(*) AS weight
FROM found
GROUP BY word, link, context
