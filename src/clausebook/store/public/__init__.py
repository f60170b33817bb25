"""The public tables in `results.duckdb`: building them and reading them."""
