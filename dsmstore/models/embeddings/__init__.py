"""Dense vectors: training, refining, storing and searching them."""
