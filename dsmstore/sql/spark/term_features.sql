-- The feature join for a search, on a grid. Joined on the feature alone, all the words that have a very common one
-- would meet in one task. Here the terms are dealt into rows and the other words into columns, and each cell is a task.
-- A pair lies in one cell, so its sums are complete before anything is shuffled again.
SELECT /*+ MERGE(term) */
    term.word_id AS term_id,
    term.weight AS term_weight,
    term.rank AS term_rank,
    other.word_id AS other_id,
    other.weight AS other_weight,
    other.rank AS other_rank,
    feature_id
FROM (
    SELECT /*+ REPARTITION($tasks, cell) */ word_id, feature_id, weight, rank, cell
    FROM (
        SELECT *, pmod(xxhash64(word_id), $rows) * $columns + grid_column AS cell
        FROM dsm.weights
        LATERAL VIEW explode(sequence(0, $columns - 1)) AS grid_column
        WHERE word_id IN (SELECT word_id FROM sought)
    )
) AS term
JOIN (
    SELECT /*+ REPARTITION($tasks, cell) */ word_id, feature_id, weight, rank, cell
    FROM (
        SELECT *, grid_row * $columns + pmod(xxhash64(word_id), $columns) AS cell
        FROM dsm.weights
        LATERAL VIEW explode(sequence(0, $rows - 1)) AS grid_row
        WHERE word_id IN (SELECT word_id FROM candidates)
    )
) AS other USING (cell, feature_id)
