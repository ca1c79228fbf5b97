"""The models behind the scores: sparse count spaces, dense embeddings, the built-in prior and learned rankers."""
