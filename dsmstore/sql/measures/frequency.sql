-- Frequency: the baseline that takes the commonest word for the hypernym, whatever u is.
-- formula: v's total before weighting
-- range: above 0
-- source: Weeds, Weir & McCarthy (2004)
SELECT hypernym_frequency AS score
FROM overlap
