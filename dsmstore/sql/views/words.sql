-- Every word, with its totals in the space.
SELECT word, pos, tuples, features, frequency, total, norm, entropy, feature_entropy
FROM dsm.words
