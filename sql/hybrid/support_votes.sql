-- One pair's votes, as a section of `explain`. Sentences with other forms of the words stand in for missing ones.
SELECT
    CASE WHEN kind = 'sentence' THEN 'sentence' ELSE 'vote' END AS section,
    row_number() OVER (ORDER BY list_position(['head', 'ending', 'chain', 'neighbour', 'form'], kind), kind, rank) AS rank,
    CASE WHEN kind <> 'sentence' THEN kind END AS kind,
    CASE WHEN kind <> 'sentence' THEN detail END AS detail,
    weight,
    CASE WHEN kind = 'sentence' THEN detail END AS sentence
FROM support
WHERE kind NOT IN ('feature', 'stated') AND (kind <> 'sentence' OR NOT EXISTS (FROM explained_sentences))
