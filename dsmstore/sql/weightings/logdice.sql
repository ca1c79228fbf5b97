-- The Dice coefficient on a log scale, which does not grow with the corpus.
-- formula: 14 + log2(2·O / (O(word, link) + O(context)))
-- source: Rychlý (2008)
SELECT 14 + log2(2 * observed / (word_link_total + context_total)) AS weight
FROM counts
