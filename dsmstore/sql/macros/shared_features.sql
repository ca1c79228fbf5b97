-- The features that two words share, from the most weight in common to the least.
SELECT link, context, hyponym_weight, hypernym_weight, hyponym_rank, hypernym_rank
FROM compared
WHERE hyponym_weight IS NOT NULL AND hypernym_weight IS NOT NULL
ORDER BY least(hyponym_weight, hypernym_weight) DESC, link, context
