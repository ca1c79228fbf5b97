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
        sentence IN (SELECT sentence FROM dsm.sentences WHERE is_definition AND confidence >= 0.7) AS by_pattern
    FROM clauses
    WHERE clause.verb != '' AND regexp_matches(sentence, '[.!][")”»]?$')
), stated AS (
    -- "The rotor is a spare" is often about one rotor, so it ranks below "A rotor is a part".
    SELECT concept, document, sentence,
        0.2 * by_pattern::INTEGER + 0.1 * (NOT regexp_matches(clause.subject, $definite))::INTEGER AS score
    FROM subjects JOIN (FROM names UNION SELECT concept, name || 's' FROM names) ON name = subject
    -- "A rotor is the part that turns" has a vague noun and so a low confidence, but its clause makes it a definition.
    WHERE by_pattern OR clause.verb IN $copulas AND regexp_matches(clause.rest, $article) AND regexp_matches(clause.rest, $relative)
), entries AS (
    -- A glossary has one entry after another: "Backend: A process that serves a client."
    FROM (SELECT *, regexp_extract(sentence, '^([^:(]{2,50}?)(?: \(.{1,30}\))?: (.{20,})', ['name', 'rest']) AS entry FROM text)
    WHERE regexp_matches(lower(entry.rest[:10]), $article)
    QUALIFY count(*) OVER (PARTITION BY document) >= 3
), listed AS (
    -- "Note: the rotor must be locked" is a clause. A definition has no verb before `that` or `which`.
    SELECT concept, document, sentence, 1.0 AS score
    FROM entries JOIN names ON name = lower(entry.name)
    WHERE NOT regexp_matches(coalesce(nullif(regexp_extract(entry.rest, $relative, 1), ''), entry.rest), $verb)
)
SELECT DISTINCT ON (concept) concept, sentence AS text, document, page
FROM (FROM stated UNION ALL BY NAME FROM listed) JOIN text USING (document, sentence)
ORDER BY concept, score + 0.1 * (position <= 2)::INTEGER DESC, document, position
