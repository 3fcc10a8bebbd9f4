"""SQL, which is the truth: tables, and plain functions over a connection."""
