"""What the kind `notion` is made of."""
