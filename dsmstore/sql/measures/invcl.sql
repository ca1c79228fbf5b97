-- invCL: u is included in v, and v is not included in u.
-- formula: sqrt(clarkede(u, v) · (1 − clarkede(v, u)))
-- range: 0 to 1
-- source: Lenci & Benotto (2012), equation 4
SELECT sqrt(clarkede * greatest(0, 1 - shared_min / hypernym_total)) AS score
FROM overlap
