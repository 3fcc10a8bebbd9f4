"""What a reply says and how it is laid out, written once for both platforms."""
