-- Each term's candidates, best first. The last digits of a parallel sum vary, so the rank goes by the
-- score as a FLOAT and then by the word: ids are in the words' order.
SELECT
    term_id,
    row_number() OVER (
        PARTITION BY term_id ORDER BY greatest(-3e38, least(3e38, score))::FLOAT DESC, other_id
    ) AS rank,
    other_id,
    score
FROM scored
JOIN sought ON sought.word_id = term_id
JOIN candidates ON candidates.word_id = other_id
WHERE other_id <> term_id
    AND score IS NOT NULL
    AND (sought.pos IS NULL OR sought.pos IS NOT DISTINCT FROM candidates.pos)
