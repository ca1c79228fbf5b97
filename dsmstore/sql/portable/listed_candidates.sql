-- Where several listed candidates mean one word, it appears once: as stored if that is listed, or else as first.
SELECT word_id, pos, term AS spelling
FROM listed
JOIN vocabulary USING (word_id)
QUALIFY row_number() OVER (PARTITION BY word_id ORDER BY term <> word, position) = 1
