-- Each pair's support in a line, and its plainest sentence.
SELECT
    pair,
    nullif(concat_ws(
        '; ',
        min(kind) FILTER (kind = 'given'),
        'stated ' || min(detail) FILTER (kind = 'stated'),
        'ends in ' || min(detail) FILTER (kind = 'ending'),
        'head ' || min(detail) FILTER (kind = 'head'),
        'through ' || string_agg(detail, ', ' ORDER BY rank) FILTER (kind = 'chain'),
        'like the examples ' || string_agg(detail, ', ' ORDER BY rank) FILTER (kind = 'example'),
        'like ' || string_agg(detail, ', ' ORDER BY rank) FILTER (kind = 'neighbour'),
        'spelled with ' || arg_min(detail, rank) FILTER (kind = 'form'),
        'goes with ' || string_agg(detail, ', ' ORDER BY rank) FILTER (kind = 'answer'),
        'shares ' || string_agg(detail, ', ' ORDER BY rank) FILTER (kind = 'feature')
    ), '') AS evidence,
    arg_min(detail, rank) FILTER (kind = 'sentence') AS sentence
FROM support
GROUP BY pair
