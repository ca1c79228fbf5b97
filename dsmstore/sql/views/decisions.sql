-- The decisions of reviewers that hold now, as the rows of a sheet.
SELECT hyponym, hypernym, decision, "rename", definition
FROM dsm.decisions
