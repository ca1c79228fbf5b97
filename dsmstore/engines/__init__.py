"""What runs the SQL and the kernels."""
