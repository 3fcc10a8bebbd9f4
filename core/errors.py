"""Errors whose message is written for the person who will read it."""


class FootnoteError(Exception):
    """One sentence that names the cause and, where there is one, the fix."""


class UnreadableFileError(FootnoteError):
    """A file can't be turned into text. It fails that one document."""


class UnavailableError(FootnoteError):
    """Something Footnote depends on did not answer. The same request may work later."""


class UndeliverableError(FootnoteError):
    """A platform refused a reply for a reason that trying again won't change."""
