-- The hyponym's strongest features that the hypernym has too. Only its top 50 are tried.
-- A function word, a number or a lone letter tells a person nothing.
SELECT pair, row_number() OVER (PARTITION BY pair ORDER BY narrow.rank) AS rank, link || ':' || context AS detail
FROM (FROM dsm.weights JOIN feature_pairs ON word_id = hyponym_id WHERE rank <= 50) AS narrow
SEMI JOIN dsm.weights AS broad ON broad.word_id = hypernym_id AND broad.feature_id = narrow.feature_id
JOIN dsm.links USING (link_id)
JOIN dsm.contexts USING (context_id)
WHERE regexp_matches(regexp_replace(context, '-[nvj]$', ''), '\pL.|\p{Lo}')
    AND regexp_replace(lower(context), '-[nvj]$', '') NOT IN (SELECT word FROM function_words)
QUALIFY row_number() OVER (PARTITION BY pair ORDER BY narrow.rank) <= $top
