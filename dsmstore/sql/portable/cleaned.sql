-- The given tuples as a store would hold them: trimmed, and in NFC.
SELECT
    nfc_normalize(regexp_replace(word::VARCHAR, '^[\s\pZ]+|[\s\pZ]+$', '', 'g')) AS word,
    nfc_normalize(regexp_replace(link::VARCHAR, '^[\s\pZ]+|[\s\pZ]+$', '', 'g')) AS link,
    nfc_normalize(regexp_replace(context::VARCHAR, '^[\s\pZ]+|[\s\pZ]+$', '', 'g')) AS context,
    weight::DOUBLE AS weight
FROM given_tuples
