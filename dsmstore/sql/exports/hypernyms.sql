-- Each word's best hypernyms by hybrid, as `discover --evidence` gives them. A word with none has no row.
SELECT term, rank, hypernym, score, evidence, sentence, document
FROM dsm.hypernyms
