-- What a formula in similarities/ reads for each pair.
SELECT
    hyponym_id,
    hypernym_id,
    list_dot_product(narrow.vector, broad.vector) AS product,
    sqrt(list_dot_product(narrow.vector, narrow.vector)) AS hyponym_norm,
    sqrt(list_dot_product(broad.vector, broad.vector)) AS hypernym_norm
FROM pair_ids
JOIN averages AS narrow ON narrow.owner = hyponym_id
JOIN averages AS broad ON broad.owner = hypernym_id
