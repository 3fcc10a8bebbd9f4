"""Limits on a request's body, kept while it is read."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from kb.readers.limits import MEGABYTE


def limited(request: Request, megabytes: int, *, extra_bytes: int = 0) -> Request:
    """The same request, whose body fails with a 413 once it is too long.

    Starlette's own limit answers in plain text, and in place of a 401.
    """
    limit = megabytes * MEGABYTE + extra_bytes
    declared = request.headers.get("Content-Length", "")
    size = 0

    def check(count: int) -> None:
        if count > limit:
            # FastAPI would turn any other exception from reading a body into a 400.
            raise HTTPException(413, f"The request is larger than {megabytes} MB; split it up.")

    async def receive() -> Message:
        nonlocal size
        check(int(declared) if declared.isdecimal() else 0)
        message = await request.receive()
        size += len(message.get("body", b""))
        check(size)
        return message

    return Request(request.scope, receive)
