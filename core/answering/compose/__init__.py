"""Making the answer from the passages: quoted, or written by a chat model."""
