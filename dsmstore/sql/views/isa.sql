-- Every is-a pair, with how often it is stated.
SELECT narrow.word AS hyponym, broad.word AS hypernym, count
FROM dsm.isa
JOIN dsm.isa_words AS narrow ON narrow.word_id = hyponym_id
JOIN dsm.isa_words AS broad ON broad.word_id = hypernym_id
