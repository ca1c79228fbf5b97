-- The words that lookup can find: those with a feature in the space.
SELECT word_id, word, pos, key
FROM dsm.words
WHERE features > 0
