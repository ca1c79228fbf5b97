-- The sentences that state each pair, in any form of its words, or that state a hypernym whose head it is.
SELECT
    pair,
    row_number() OVER (PARTITION BY pair ORDER BY min(is_lifted), length(sentence), sentence) AS rank,
    sentence AS detail,
    min(document || coalesce(', page ' || page::VARCHAR, '')) AS document
FROM dsm.sentences
JOIN forms AS narrow ON narrow.word = hyponym
JOIN forms AS broad ON broad.word = hypernym
JOIN statements ON statements.narrow_id = narrow.canonical AND statements.broad_id = broad.canonical
GROUP BY pair, sentence
QUALIFY rank <= $top
ORDER BY pair, rank
