"""What the tables that people give mean: tuples, pairs, terms, examples and vectors."""
