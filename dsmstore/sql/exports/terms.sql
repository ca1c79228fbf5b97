-- The terms that were found in the text, each with a sentence.
SELECT term, score, count, documents, variants, sentence
FROM dsm.terms
