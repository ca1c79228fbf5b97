-- The tuples that go into the space, with repeats summed.
SELECT word, link, context, sum(weight) AS observed
FROM cleaned
WHERE link <> 'isa' AND regexp_matches(link, $kept_links) AND NOT regexp_matches(link, $dropped_links)
GROUP BY word, link, context
HAVING sum(weight) > 0
