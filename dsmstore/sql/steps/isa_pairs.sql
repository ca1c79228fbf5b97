-- The store's own is-a tuples as a taxonomy. Patterns are noisy, so a pair must be seen more often than
-- its reverse, and be among its hyponym's five commonest.
WITH isa AS (SELECT word AS hyponym, context AS hypernym, weight FROM dsm.tuples WHERE link = 'isa' AND weight > 0)
SELECT isa.hyponym, isa.hypernym
FROM isa
LEFT JOIN isa AS reverse ON reverse.hyponym = isa.hypernym AND reverse.hypernym = isa.hyponym
WHERE isa.weight > coalesce(reverse.weight, 0)
QUALIFY row_number() OVER (PARTITION BY isa.hyponym ORDER BY isa.weight DESC, isa.hypernym) <= 5
