-- The inverse of the mean rank, over features in both words' top 100.
-- symmetric: yes
SELECT sum(
    CASE WHEN hyponym_rank <= 100 AND hypernym_rank <= 100 THEN 2 / (hyponym_rank + hypernym_rank) ELSE 0 END
) AS shared_inverse_rank
FROM shared
