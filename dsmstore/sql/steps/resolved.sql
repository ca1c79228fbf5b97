-- Each pair with its words' ids, or with what is missing.
SELECT
    position,
    hyponym,
    hypernym,
    narrow.word_id AS hyponym_id,
    broad.word_id AS hypernym_id,
    CASE WHEN narrow.word_id IS NULL OR broad.word_id IS NULL THEN concat_ws(
        ', ',
        CASE WHEN narrow.word_id IS NULL THEN concat(hyponym, ' (ambiguous: ' || narrow.choices || ')') END,
        CASE WHEN broad.word_id IS NULL THEN concat(hypernym, ' (ambiguous: ' || broad.choices || ')') END
    ) END AS missing
FROM pairs
LEFT JOIN lookup AS narrow ON narrow.term = hyponym
LEFT JOIN lookup AS broad ON broad.term = hypernym
