"""All that depends on a language: tokens, sentences, plurals, heads, spelling variants, and the key of a term."""
