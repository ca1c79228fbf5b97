-- Each pair's support in a line, and its plainest sentence with its document.
WITH support AS (
    FROM votes
    UNION ALL BY NAME SELECT *, 'sentence' AS kind FROM sentences
    UNION ALL BY NAME SELECT *, 'feature' AS kind FROM features
    UNION ALL BY NAME
    SELECT pair, 'stated' AS kind, if(sum(count) = 1, 'once', format('{:g} times', sum(count))) AS detail
    FROM statements
    GROUP BY pair
)
SELECT
    nullif(concat_ws(
        '; ',
        min(kind) FILTER (kind = 'given'),
        'stated ' || min(detail) FILTER (kind = 'stated'),
        'defined as ' || min(detail) FILTER (kind = 'defined'),
        'defined through ' || arg_min(detail, rank) FILTER (kind = 'definition'),
        'ends in ' || min(detail) FILTER (kind = 'ending'),
        'head ' || min(detail) FILTER (kind = 'head'),
        'through ' || string_agg(detail, ', ' ORDER BY rank) FILTER (kind = 'chain'),
        'like the examples ' || string_agg(detail, ', ' ORDER BY rank) FILTER (kind = 'example'),
        'like ' || string_agg(detail, ', ' ORDER BY rank) FILTER (kind = 'neighbour'),
        'spelled with ' || arg_min(detail, rank) FILTER (kind = 'form'),
        'goes with ' || string_agg(detail, ', ' ORDER BY rank) FILTER (kind = 'answer'),
        'shares ' || string_agg(detail, ', ' ORDER BY rank) FILTER (kind = 'feature'),
        'in the background (' || min(detail) FILTER (kind = 'background') || ')'
    ), '') AS evidence,
    arg_min(detail, rank) FILTER (kind = 'sentence') AS sentence,
    arg_min_null(document, rank) FILTER (kind = 'sentence') AS document
FROM pairs
LEFT JOIN support USING (pair)
GROUP BY position
ORDER BY position
