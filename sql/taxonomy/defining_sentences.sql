-- For each of some terms, the sentence that best defines it: "A sonata is a piece of music…".
-- One that opens its document is best, then one with an article after the verb, and then the first.
WITH statements AS (
    SELECT document, position, sentence, sentence[:120] AS opening
    FROM passages
), split AS (
    SELECT *, list_min(list_transform($copulas, lambda verb: nullif(strpos(opening, ' ' || verb || ' '), 0))) AS verb_at
    FROM statements
), subjects AS (
    SELECT *, regexp_replace(regexp_replace(lower(opening[:verb_at - 1]), $preamble, ''), $aside, '') AS subject
    FROM split
    WHERE verb_at IS NOT NULL
), found AS (
    SELECT term, document, position, sentence, regexp_matches(opening[verb_at + 1:], $article) AS has_article, is_plural
    FROM subjects JOIN spellings ON spelling = subject
)
SELECT DISTINCT ON (term) term, sentence, document
FROM found
WHERE has_article OR is_plural
ORDER BY term, NOT has_article, position > 1, is_plural, document, position
