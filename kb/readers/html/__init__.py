"""Web pages, and every other format that a library can render as HTML."""
