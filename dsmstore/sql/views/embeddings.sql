-- The vectors of the chosen embedding, as FLOAT[n]. `frequency` is NULL unless they were trained here.
SELECT word, vector, norm, frequency
FROM dsm.vectors
