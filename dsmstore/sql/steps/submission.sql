-- Each line of the input with its answers as plain text, best first. One with no answer keeps an empty list.
SELECT term, coalesce(answers, []) AS answers
FROM lines
LEFT JOIN (
    SELECT term, list(plain ORDER BY rank) AS answers
    FROM (
        SELECT
            term,
            CASE WHEN $is_listed THEN answer ELSE replace(if(is_tagged, left(answer, -2), answer), '_', ' ') END AS plain,
            min(rank) AS rank
        FROM answers
        WHERE rank IS NOT NULL
        GROUP BY ALL
    )
    GROUP BY term
) USING (term)
ORDER BY position
