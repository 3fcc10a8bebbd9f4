"""The Dramatiq broker and the actors that run jobs."""
