-- Each given term once, with the word that it means.
SELECT position, term, word_id, choices
FROM (SELECT min(position) AS position, term FROM asked GROUP BY term) AS once
LEFT JOIN lookup USING (term)
