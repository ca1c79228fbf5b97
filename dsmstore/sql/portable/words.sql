-- Each word that has a feature, with its totals and the key that lookup finds it by.
SELECT word, pos, key, features, word_total AS frequency, total, norm, entropy, feature_entropy
FROM word_marginals
JOIN lookup_keys USING (word)
JOIN word_totals ON word_id = word
