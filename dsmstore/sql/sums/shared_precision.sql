-- At each shared feature, the share of the hyponym's features down to it that the hypernym has.
SELECT sum(shared_rank / hyponym_rank) AS shared_precision
FROM shared
