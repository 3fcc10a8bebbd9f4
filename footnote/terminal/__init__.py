"""What the commands do and print in a terminal."""
