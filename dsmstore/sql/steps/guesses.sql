-- The other nouns that a term may be a form of, likeliest first. Without a store's language and variants, none.
SELECT term, folded AS key, 1 AS distance
FROM spellings
WHERE false
