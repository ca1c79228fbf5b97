-- A few sentences for each is-a pair, with the pattern that found it and the document that has it.
SELECT hyponym, hypernym, pattern, sentence, document, confidence, is_definition
FROM dsm.sentences
