-- Local mutual information over word, link and context, as in Distributional Memory.
-- formula: O·ln(O/E), E = O(word)·O(link)·O(context) / N²
-- source: Evert (2005); Baroni & Lenci (2010)
SELECT observed * ln(observed * total * total / (word_total * link_total * context_total)) AS weight
FROM counts
