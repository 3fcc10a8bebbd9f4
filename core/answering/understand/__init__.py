"""Working out what a question asks, once."""
