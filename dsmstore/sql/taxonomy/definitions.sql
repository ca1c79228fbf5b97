-- For each concept in `labels`, the sentence of the text that best defines it.
-- A definition is a statement such as "A sonata is a piece of music", or an entry in a glossary.
WITH text AS (
    SELECT document, position, sentence, page FROM passages
), names AS (
    SELECT concept, lower(label) AS name FROM labels
    UNION SELECT concept, word FROM labels JOIN dsm.variants ON variant = lower(label)
), clauses AS (
    SELECT document, sentence, regexp_extract(lower(sentence[:150]), $clause, ['subject', 'verb', 'rest']) AS clause
    FROM text
), subjects AS (
    -- "In music, a sonata (from Latin) is a piece" has the subject `sonata`.
    SELECT *, regexp_replace(regexp_replace(regexp_replace(clause.subject, $preamble, ''), $article, ''), $aside, '') AS subject,
        sentence IN (SELECT sentence FROM dsm.sentences WHERE is_definition) AS by_pattern
    FROM clauses
    WHERE clause.verb != '' AND sentence NOT LIKE '%?'
), stated AS (
    -- "The rotor is a spare" is often about one rotor, so it ranks below "A rotor is a part".
    SELECT concept, document, sentence,
        0.2 * by_pattern::INTEGER + 0.1 * (NOT regexp_matches(clause.subject, $definite))::INTEGER AS merit
    FROM subjects JOIN (FROM names UNION SELECT concept, name || 's' FROM names) ON name = subject
    WHERE by_pattern OR clause.verb IN $copulas AND regexp_matches(clause.rest, $article)
), entries AS (
    -- A short heading, and then a noun phrase with a relative clause: "Backend" and "A process that serves a client."
    SELECT heading.sentence AS heading, entry.document, entry.sentence, entry.position
    FROM text AS heading JOIN text AS entry ON entry.document = heading.document AND entry.position = heading.position + 1
    WHERE length(heading.sentence) <= 50 AND NOT regexp_matches(heading.sentence, '[.!?]$')
        AND regexp_matches(lower(entry.sentence[:10]), $article)
        AND NOT regexp_matches(coalesce(nullif(regexp_extract(entry.sentence, $relative, 1), ''), entry.sentence), $verb)
), glossaries AS (
    -- Only where such entries come one after another is the document a glossary.
    SELECT document FROM entries GROUP BY document HAVING count(*) >= 5 AND 12 * count(*) >= max(position) - min(position)
), listed AS (
    SELECT concept, document, sentence, 1.0 AS merit
    FROM entries SEMI JOIN glossaries USING (document)
    JOIN names ON name = regexp_replace(lower(heading), ' ?\(.*|:$', '')
)
SELECT DISTINCT ON (concept) concept, sentence AS text, document, page
FROM (FROM stated UNION ALL BY NAME FROM listed) JOIN text USING (document, sentence)
ORDER BY concept, merit + 0.1 * (position <= 2)::INTEGER DESC, document, position
