-- What a term's vector may come from: the term as a whole and, if it has several, each of its words.
SELECT term, len(words) AS size, unnest(choices) AS piece, generate_subscripts(choices, 1) = 1 AS whole
FROM (
    SELECT
        term,
        regexp_extract_all(term, '[^\s\pZ_]+') AS words,
        CASE WHEN len(words) > 1 THEN [term] || words ELSE [term] END AS choices
    FROM (SELECT DISTINCT term FROM vector_terms)
)
