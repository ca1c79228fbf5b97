-- A few sentences for each is-a pair, with the pattern that found it and the document that has it.
SELECT hyponym, hypernym, pattern, sentence, document
FROM dsm.sentences
