"""Files to Arrow batches and back. Knows nothing of stores."""
