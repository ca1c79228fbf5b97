-- The shared features with their links and contexts. A feature's id is link_id * the number of contexts + context_id.
SELECT shared.*, link, context
FROM shared
CROSS JOIN (SELECT count(*) AS context_count FROM dsm.contexts) AS counted
JOIN dsm.links ON link_id = feature_id // context_count
JOIN dsm.contexts ON context_id = feature_id % context_count
