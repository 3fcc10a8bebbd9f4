"""Errors whose message is written for the person who will read it."""

OUR_FAULT = "Something went wrong in Footnote; its log has the cause."


class FootnoteError(Exception):
    """One sentence that names the cause and, where there is one, the fix."""


class UnreadableFileError(FootnoteError):
    """A file can't be turned into text. It fails that one document."""


class ShortageError(UnreadableFileError):
    """The machine lacked the disk, memory or time for a file. It is not at fault, so its original stays."""


class NoRoomError(ShortageError):
    """The disk is too full to take a file."""


class UnavailableError(FootnoteError):
    """Something Footnote depends on did not answer. The same request may work later."""

    def __init__(self, message: str, retry_after: float = 0, *, is_rejection: bool = False) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # seconds, where the service named a time
        self.is_rejection = is_rejection  # the service works, but would not take this request


class TooManyError(FootnoteError):
    """A caller is past its limit."""

    def __init__(self, message: str, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # seconds


class UndeliverableError(FootnoteError):
    """A platform refused a reply for a reason that trying again won't change."""


class GuidanceError(FootnoteError):
    """A request that can't be met as it stands. Its sentence says what would work, and is for the asker."""
