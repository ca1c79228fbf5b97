-- Each written form that counts as another word, in plain text or in a parse.
-- A parse's lemma needs 2% of its form's tokens, so one `of` that was given the lemma `have` is no form of `have`.
SELECT word, form FROM plain
UNION
SELECT word, form
FROM parsed
GROUP BY word, form
QUALIFY word <> lower(form) AND sum(tokens) >= 0.02 * sum(sum(tokens)) OVER (PARTITION BY lower(form))
ORDER BY word, form
