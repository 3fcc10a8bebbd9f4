"""Knowledge: reading documents, cutting them into passages, and finding them again."""
