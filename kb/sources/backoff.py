"""How long to wait before asking a busy server again."""

TRIES = 5
FIRST_WAIT_SECONDS = 1.0
# A longer wait is left to the next sync, which goes on where this one stopped.
LONGEST_WAIT_SECONDS = 300


def wait_after(tries: int, retry_after: float | None = None) -> float | None:
    """In seconds: what the server asked for, or else twice as long each time. None means giving up."""
    wait = FIRST_WAIT_SECONDS * 2 ** (tries - 1) if retry_after is None else retry_after
    return wait if tries < TRIES and wait <= LONGEST_WAIT_SECONDS else None
