-- The mean of each owner's parts, in doubles.
SELECT owner, CASE WHEN members = 1 THEN total ELSE list_transform(total, lambda x: x / members) END AS vector
FROM (
    SELECT
        owner,
        count(*) AS members,
        list_reduce(list(vector::DOUBLE[]), lambda a, b: list_transform(a, lambda x, i: x + b[i])) AS total
    FROM dsm.vectors
    JOIN owned ON part_id = word_id
    GROUP BY owner
)
