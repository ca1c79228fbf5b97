-- TypeDM's count: the distinct surface forms of a tuple.
SELECT word, link, context, count(*) AS weight
FROM (SELECT DISTINCT form, word, link, context FROM found)
GROUP BY word, link, context
