-- Positive local mutual information between a word and a feature.
-- formula: O·ln(O/E), E = O(word)·O(link, context) / N
-- source: Evert (2005)
SELECT observed * ppmi AS weight
FROM counts
