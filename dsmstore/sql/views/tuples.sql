-- Every tuple as it was ingested, with repeats summed.
SELECT word, link, context, weight
FROM dsm.tuples
