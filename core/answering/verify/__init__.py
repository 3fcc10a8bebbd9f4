"""What a claim of the chat model has to pass before anyone reads it."""
