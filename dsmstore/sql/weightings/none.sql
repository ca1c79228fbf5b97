-- The weights as given.
-- formula: O
SELECT observed AS weight
FROM counts
