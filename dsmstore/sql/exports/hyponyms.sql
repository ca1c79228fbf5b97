-- Each word's best hyponyms by hybrid, as `discover --evidence` gives them. A word with none has no row.
SELECT term, rank, hyponym, score, evidence, sentence, document
FROM dsm.hyponyms
