"""The engines that run SQL (DuckDB, PostgreSQL and Spark), and the compiler of the numba kernels."""
