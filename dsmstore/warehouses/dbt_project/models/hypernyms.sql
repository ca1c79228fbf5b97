SELECT term, rank, hypernym, score FROM {{ ref('search_' ~ var('measure')) }}
