-- The shortest sentences for each is-a pair: those are the plainest.
SELECT hyponym, hypernym, min(pattern) AS pattern, sentence, min(document) AS document
FROM found
GROUP BY hyponym, hypernym, sentence
QUALIFY row_number() OVER (PARTITION BY hyponym, hypernym ORDER BY length(sentence), sentence) <= $most
ORDER BY hyponym, hypernym, length(sentence), sentence
