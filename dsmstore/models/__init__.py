"""What scores are worked out from: sparse spaces, dense embeddings, the prior and the learned rankers."""
