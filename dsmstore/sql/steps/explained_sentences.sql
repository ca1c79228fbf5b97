-- The sentences that state one is-a pair, shortest first.
SELECT min(pattern) AS pattern, sentence, min(document || coalesce(', page ' || page::VARCHAR, '')) AS document
FROM dsm.sentences
WHERE hyponym = $hyponym AND hypernym = $hypernym
GROUP BY sentence
ORDER BY length(sentence), sentence
LIMIT $top
