-- Like `lookup`, but a term may also mean a phrase.
SELECT term, part_id AS word_id, NULL::VARCHAR AS choices FROM parts WHERE whole
UNION ALL
SELECT term, word_id, NULL FROM phrase_terms JOIN phrases USING (word)
UNION ALL
SELECT term, NULL, choices FROM piece_lookup ANTI JOIN parts USING (term) WHERE choices IS NOT NULL
