-- balAPinc: APinc, balanced by similarity so that rare words do not win.
-- formula: sqrt(lin · apinc)
-- range: 0 to 1
-- source: Kotlerman, Dagan, Szpektor & Zhitomirsky-Geffet (2010)
SELECT sqrt(lin * apinc) AS score
FROM overlap
