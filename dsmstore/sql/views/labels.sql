-- Every label of each concept: the preferred one, its synonyms, and its earlier names.
SELECT concept, label, is_preferred
FROM dsm.labels
