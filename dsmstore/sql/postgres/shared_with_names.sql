-- The shared features with their links and contexts. Here a feature's id holds the link's id above the context's.
SELECT shared.*, link, context
FROM shared
JOIN dsm.links ON link_id = (feature_id >> 32)::int
JOIN dsm.contexts ON context_id = (feature_id & 2147483647)::int
