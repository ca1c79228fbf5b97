-- Each concept with each of its parents. The status is given, accepted or proposed.
SELECT concept, parent, score, status
FROM dsm.broader
