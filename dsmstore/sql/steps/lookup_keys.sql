-- What is stored beside each word of a vocabulary so that lookup is one join.
-- Suffixes count only where nine words in ten have one. Elsewhere delta-v is just a word.
SELECT
    term AS word,
    CASE WHEN suffixed THEN suffix END AS pos,
    CASE WHEN suffixed THEN stem ELSE folded END AS key
FROM spellings, (SELECT 10 * count(suffix) >= 9 * count(*) AS suffixed FROM spellings)
