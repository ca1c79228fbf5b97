-- Every concept of the saved taxonomy. `concept` is its preferred label, and its id never changes.
SELECT id, concept, definition
FROM dsm.concepts
