-- The sentences that state each pair, in any form of its words, or that state a hypernym whose head it is.
SELECT pair, 'sentence' AS kind, row_number() OVER (PARTITION BY pair ORDER BY min(is_lifted), length(sentence), sentence) AS rank,
    sentence AS detail
FROM dsm.sentences
JOIN plain_words AS narrow ON narrow.word = hyponym
JOIN plain_words AS broad ON broad.word = hypernym
JOIN statements ON statements.narrow_id = narrow.plain AND statements.broad_id = broad.plain
GROUP BY pair, sentence
