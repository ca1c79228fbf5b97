-- Positive pointwise mutual information between a word and a feature.
-- formula: ln(O/E), E = O(word)·O(link, context) / N
-- source: Church & Hanks (1990)
SELECT ln(observed * total / (word_total * feature_total)) AS weight
FROM counts
