-- cosWeeds: u is included in v, and is like v.
-- formula: sqrt(weedsprec · cosine)
-- range: 0 to 1
-- source: Lenci & Benotto (2012), equation 2
SELECT sqrt(weedsprec * cosine) AS score
FROM overlap
