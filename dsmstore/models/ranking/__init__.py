"""The one way to rank: named features, boosted trees that weigh them, and the order in which answers are listed."""
