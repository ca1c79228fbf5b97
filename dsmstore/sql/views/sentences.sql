-- A few sentences for each is-a pair, with the pattern that found it and its document and, in a PDF, its page.
SELECT hyponym, hypernym, pattern, sentence, document, confidence, is_definition, page
FROM dsm.sentences
