-- Every sentence of the store's text, as it was written.
SELECT document, position, sentence, page
FROM dsm.text
