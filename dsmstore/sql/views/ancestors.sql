-- Each concept with each of its ancestors, once. A concept is its own ancestor, at distance 0.
SELECT concept, ancestor, distance
FROM dsm.ancestors
