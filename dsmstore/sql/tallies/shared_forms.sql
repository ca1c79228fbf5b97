-- A form that n sources have is counted n times in the sum of their type counts, so n − 1 are taken back.
SELECT word, link, context, sum(1 - sources)::BIGINT AS weight
FROM (SELECT word, link, context, count(DISTINCT source) AS sources FROM found GROUP BY form, word, link, context)
WHERE sources > 1
GROUP BY word, link, context
