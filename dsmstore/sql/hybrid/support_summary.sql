-- Each pair's reasons as plain sentences, and the shortest sentence of the text that states it, with its document.
WITH wordings(kind, place, most, wording) AS (
    VALUES
        ('given', 1, 1, 'It is one of your examples.'),
        ('stated', 2, 1, 'The text says so {}.'),
        ('defined', 3, 1, 'Your definition calls it a kind of {}.'),
        ('definition', 4, 1, 'Your definition leads there through {}.'),
        ('head', 5, 1, 'By its spelling, its main word is {}.'),
        ('ending', 6, 1, 'By its spelling, it ends in {}.'),
        ('lexicon', 7, 1, 'The lexicon says so of the sense {}.'),
        ('thesaurus', 7, 1, 'Your thesaurus says so of {}.'),
        ('head_lexicon', 8, 1, 'The lexicon says so of its main word, in the sense {}.'),
        ('head_thesaurus', 8, 1, 'Your thesaurus says so of its main word, {}.'),
        ('leading_lexicon', 9, 1, 'The lexicon says so of a hypernym that the text suggests.'),
        ('leading_thesaurus', 9, 1, 'Your thesaurus says so of a hypernym that the text suggests.'),
        ('model', 10, 1, 'The model finds it likely.'),
        ('example', 11, 3, 'Your examples say so of {}.'),
        ('chain', 12, 3, 'Statements or spelling lead there through {}.'),
        ('neighbour', 13, 3, 'The text uses it like these, which are of that kind: {}.'),
        ('encoded_neighbour', 14, 3, 'The downloaded encoder finds it like these, which are of that kind: {}.'),
        ('form', 15, 3, 'By its spelling, it ends like these, which are of that kind: {}.'),
        ('answer', 16, 1, 'The text also points to the broader {}.'),
        ('feature', 17, 3, 'The text uses both near {}.'),
        ('background', 18, 1, 'From the background store: {}')
), reasons AS (
    SELECT pair, kind, rank, if(kind = 'background', detail, '''' || detail || '''') AS detail FROM votes
    UNION ALL
    SELECT pair, 'feature', rank, '''' || detail || '''' FROM features
    UNION ALL
    SELECT pair, 'stated', 1, if(sum(count) = 1, 'once', format('{:g} times', sum(count))) FROM statements GROUP BY pair
), worded AS (
    SELECT pair, place, replace(wording, '{}', string_agg(detail, ', ' ORDER BY rank)) AS line
    FROM reasons JOIN wordings USING (kind)
    WHERE rank <= most
    GROUP BY pair, place, wording
), lines AS (
    SELECT pair, string_agg(line, ' ' ORDER BY place) AS line FROM worded GROUP BY pair
)
SELECT
    coalesce(
        nullif(concat_ws(' ', if(is_accepted, 'A person accepted it.', NULL), line), ''),
        if(pairs.pair >= 0, 'It is a guess: no statement or other clear sign supports it.', NULL)
    ) AS evidence,
    sentences.detail AS sentence,
    sentences.document
FROM pairs
LEFT JOIN lines USING (pair)
LEFT JOIN sentences ON sentences.pair = pairs.pair AND sentences.rank = 1
ORDER BY position
