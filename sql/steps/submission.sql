-- Each line of the input with its answers, best first. One with no answer keeps an empty list.
SELECT lines.position, lines.term, coalesce(answers, []) AS answers
FROM lines
LEFT JOIN terms ON terms.term = lines.term
LEFT JOIN (
    SELECT term_id, list(answer ORDER BY rank) AS answers
    FROM (SELECT term_id, answer, min(rank) AS rank FROM found JOIN spelled ON word_id = other_id GROUP BY ALL)
    GROUP BY term_id
) ON term_id = terms.word_id
