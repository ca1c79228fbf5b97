-- Every sentence of the store's text, as it was written.
SELECT document, position, sentence
FROM dsm.text
