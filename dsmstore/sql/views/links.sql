-- Every link, with its totals in the space.
SELECT link, tuples, features, frequency
FROM dsm.links
