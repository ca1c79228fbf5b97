-- One pair's features in three sections, each ranked by weight. `share` is the part of the hyponym's
-- total that a feature makes up, or of the hypernym's where only that has it. Over all the shared
-- features, it adds up to ClarkeDE.
SELECT
    CASE
        WHEN hypernym_weight IS NULL THEN 'hyponym_only'
        WHEN hyponym_weight IS NULL THEN 'hypernym_only'
        ELSE 'shared'
    END AS section,
    link,
    context,
    hyponym_weight,
    hypernym_weight,
    -- least() passes over a NULL, so it gives the one weight of a feature that is not shared.
    least(hyponym_weight, hypernym_weight) / CASE
        WHEN hyponym_weight IS NULL THEN sum(hypernym_weight) OVER ()
        ELSE sum(hyponym_weight) OVER ()
    END AS share,
    row_number() OVER (
        PARTITION BY section ORDER BY least(hyponym_weight, hypernym_weight) DESC, link, context
    ) AS rank
FROM compared
