"""Quiz items, made from the documents."""
