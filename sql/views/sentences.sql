-- A few sentences from each source for each is-a pair, with the pattern that found it.
SELECT hyponym, hypernym, pattern, sentence, document
FROM dsm.sentences
