"""What the readers of word-processor files and slides share."""
