"""Rating a knowledge base on questions whose answers are known."""
