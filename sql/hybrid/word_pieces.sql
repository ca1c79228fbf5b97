-- The words inside each multiword term, and its heads: `acute heart failure in dogs` has `heart failure` and
-- `failure`, and `acute heart failure` too. Only the six words nearest the head count.
SELECT word_id, unnest(pieces) AS piece, generate_subscripts(pieces, 1) <= len(heads) AS is_head
FROM (
    SELECT
        word_id,
        regexp_extract_all(regexp_replace(key, $aside, ''), '[^ -]+[ -]*') AS words,
        list_transform(
            range(1, least(len(words), 6) + 1),
            lambda n: rtrim(array_to_string(CASE WHEN $head_first THEN words[:n] ELSE words[-n:] END, ''), ' -')
        ) AS heads,
        heads || regexp_extract_all(key, '[^ ,()-]+') AS pieces
    FROM word_keys
    WHERE regexp_matches(key, '[ -]')
)
