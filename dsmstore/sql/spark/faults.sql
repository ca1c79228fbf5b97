-- One example of each kind of row that `ingest` would refuse, and of text that it would trim or put in NFC.
-- One scan finds the distinct texts, and only those that are not plain ASCII are looked at closely.
WITH texts AS (
    SELECT DISTINCT explode(array(
        struct(word AS text, false AS is_weight),
        struct(link AS text, false AS is_weight),
        struct(context AS text, false AS is_weight),
        if(abs(weight) <= 1e30, NULL, struct(cast(weight AS STRING) AS text, true AS is_weight))
    )) AS cell
    FROM given_tuples
),
faults AS (
    SELECT
        cell.text,
        CASE
            WHEN cell.is_weight THEN 'a weight is not a finite number up to 1e30'
            WHEN cell.text IS NULL OR cell.text RLIKE r'^[\s\pZ]*$' THEN 'a word, link or context is empty'
            WHEN cell.text RLIKE r'[^\s\pZ][\s\pZ]*[\t\r\n][\s\pZ]*[^\s\pZ]|\x00' THEN
                'a word holds a tab, a line break or a NUL'
            WHEN cell.text RLIKE r'^[\s\pZ]|[\s\pZ]$' OR $normalized <> cell.text THEN 'unclean'
        END AS fault
    FROM texts
    WHERE cell IS NOT NULL AND (cell.is_weight OR cell.text IS NULL OR cell.text NOT RLIKE r'\A[!-~]+\z')
)
SELECT fault, min(text)
FROM faults
WHERE fault IS NOT NULL
GROUP BY fault
