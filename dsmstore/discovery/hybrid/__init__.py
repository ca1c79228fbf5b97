"""One ranking from all the evidence that a store has. docs/discovery.md describes it."""
