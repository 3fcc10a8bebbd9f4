"""Refusals that several formats share."""

from core.errors import UnreadableFileError


def password_protected() -> UnreadableFileError:
    return UnreadableFileError("The file is password-protected; save a copy without the password.")


def empty_of_text() -> UnreadableFileError:
    return UnreadableFileError("The file is empty of text; add one that has text in it.")


def corrupt(format_name: str | None = None) -> UnreadableFileError:
    cause = f"is not valid {format_name}" if format_name else "incomplete"
    return UnreadableFileError(f"The file is corrupt or {cause}; save or export it again.")


def unsupported(advice: str = "save it as PDF, DOCX, Markdown or text") -> UnreadableFileError:
    return UnreadableFileError(f"This type of file is not supported; {advice}.")
