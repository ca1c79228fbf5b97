-- The shortest sentences for each is-a pair: those are the plainest. A definition comes before them.
-- Each row also has two sums over all of its pair's statements.
-- `pair_doubt` sums 1 - confidence, in whole hundredths so that it adds exactly.
SELECT hyponym, hypernym, pattern, sentence, document, confidence, is_definition, page,
    (sum(doubt) OVER pair)::BIGINT AS pair_doubt, (sum(definitions) OVER pair)::BIGINT AS pair_definitions
FROM (
    SELECT hyponym, hypernym, min(pattern) AS pattern, sentence, min(document) AS document,
        min((document, page))[2] AS page,
        max(confidence) AS confidence, bool_or(is_definition) AS is_definition,
        sum(100 - round(100 * confidence)::INTEGER) AS doubt, count_if(is_definition) AS definitions
    FROM found
    WHERE hyponym >= $low AND ($high IS NULL OR hyponym < $high)
    GROUP BY hyponym, hypernym, sentence
)
WINDOW pair AS (
    PARTITION BY hyponym, hypernym ORDER BY NOT is_definition, length(sentence), sentence
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
)
QUALIFY row_number() OVER pair <= $most
ORDER BY hyponym, hypernym, NOT is_definition, length(sentence), sentence
