-- The weighted features of the space.
SELECT word, link, context, weight
FROM dsm.weights
JOIN dsm.words USING (word_id)
JOIN dsm.links USING (link_id)
JOIN dsm.contexts USING (context_id)
