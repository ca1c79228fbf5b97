-- How often each document of the store's text mentions each concept of the saved taxonomy.
SELECT document, concept, count
FROM dsm.tags
