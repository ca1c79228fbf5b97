-- The terms to look up for a table of pairs.
SELECT unnest([hyponym, hypernym]) AS term
FROM pairs
