"""What is known of each language: its words, plurals and heads, and the identity of a term."""
