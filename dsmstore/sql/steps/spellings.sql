-- Each distinct term in the forms that lookup compares.
SELECT
    term,
    typed,
    folded,
    -- As a text's words are stored: with one kind of apostrophe and hyphen, nothing invisible, and single spaces.
    regexp_replace(
        regexp_replace(translate(folded, '’‐‑', chr(39) || '--'), '[\x{00ad}\x{200b}\x{2060}\x{feff}]', '', 'g'),
        '  +', ' ', 'g'
    ) AS plain,
    nullif(regexp_extract(folded, '.-([nvjr])$', 1), '') AS suffix,
    CASE WHEN suffix IS NULL THEN folded ELSE left(folded, -2) END AS stem
FROM (
    SELECT
        term,
        nfc_normalize(regexp_replace(term, '^[\s\pZ]+|[\s\pZ]+$', '', 'g')) AS typed,
        regexp_replace(lower(typed), '[_\p{Zs}]', ' ', 'g') AS folded
    FROM (SELECT DISTINCT term FROM asked)
)
