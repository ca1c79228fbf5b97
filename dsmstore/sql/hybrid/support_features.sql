-- The first of the hyponym's strongest features that the hypernym has too.
-- A function word, a number or a lone letter tells a person nothing.
SELECT pair, row_number() OVER (PARTITION BY pair ORDER BY position) AS rank, if(link = 'near', context, link || ':' || context) AS detail
FROM shared
WHERE regexp_matches(regexp_replace(context, '-[nvj]$', ''), '\pL.|\p{Lo}')
    AND regexp_replace(lower(context), '-[nvj]$', '') NOT IN (SELECT word FROM function_words)
QUALIFY rank <= $top
