"""The text that a store keeps: its tables, its index, and words in their sentences."""
