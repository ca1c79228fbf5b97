-- How often each is-a pair is stated.
SELECT hyponym AS word, 'isa' AS link, hypernym AS context, count(*) AS weight
FROM found
GROUP BY hyponym, hypernym
