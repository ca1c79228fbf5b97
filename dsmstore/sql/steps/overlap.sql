-- What a measure can read: the overlap sums of a pair of known words, and the totals of each.
SELECT
    sums.*,
    narrow.features::DOUBLE AS hyponym_features,
    narrow.total AS hyponym_total,
    narrow.norm AS hyponym_norm,
    narrow.frequency AS hyponym_frequency,
    narrow.entropy AS hyponym_entropy,
    narrow.feature_entropy AS hyponym_feature_entropy,
    broad.features::DOUBLE AS hypernym_features,
    broad.total AS hypernym_total,
    broad.norm AS hypernym_norm,
    broad.frequency AS hypernym_frequency,
    broad.entropy AS hypernym_entropy,
    broad.feature_entropy AS hypernym_feature_entropy
FROM sums
JOIN dsm.words AS narrow ON narrow.word_id = hyponym_id
JOIN dsm.words AS broad ON broad.word_id = hypernym_id
