"""Reading files into Arrow batches, and writing results to files. Nothing here depends on stores."""
