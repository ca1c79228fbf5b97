-- The sentences that state one is-a pair, shortest first.
SELECT
    'sentence' AS section,
    min(pattern) AS pattern,
    sentence,
    row_number() OVER (ORDER BY length(sentence), sentence) AS rank
FROM dsm.sentences
WHERE hyponym = (SELECT word FROM vocabulary JOIN pair_ids ON word_id = hyponym_id)
    AND hypernym = (SELECT word FROM vocabulary JOIN pair_ids ON word_id = hypernym_id)
GROUP BY sentence
