#!/bin/sh
# Rebuild the demo's two files from Simple English Wikipedia as plain text, a paragraph on each line.
# Usage: dsmstore/data/rebuild.sh simplewiki.txt.zst
set -eu
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

dsmstore extract "$work/store" "$1" --skip-function-words --min-count 100 --sentences 1000000

common="WITH common AS (SELECT word FROM words WHERE word SIMILAR TO '[a-z]{2,}' ORDER BY frequency DESC, word LIMIT 5000)"
dsmstore sql "$work/store" -o "$work/contexts.tsv" "$common
    SELECT word, link, context, weight::INTEGER AS count FROM tuples
    WHERE link = 'near' AND weight >= 5 AND word IN (FROM common) AND context IN (FROM common)
    ORDER BY word, context"
# A rarer hyponym stays if the sentence has it in lower case, which leaves out the many names of people and places.
dsmstore sql "$work/store" -o "$work/sentences.tsv" "$common
    SELECT DISTINCT sentence FROM sentences
    WHERE hypernym IN (FROM common) AND (hyponym IN (FROM common) OR (' ' NOT IN hyponym AND hyponym IN sentence))
        AND length(sentence) <= 250
    ORDER BY sentence"

xz -9e < "$work/contexts.tsv" > "$here/simplewiki-contexts.tsv.xz"
tail -n +2 "$work/sentences.tsv" | xz -9e > "$here/simplewiki-sentences.txt.xz"
