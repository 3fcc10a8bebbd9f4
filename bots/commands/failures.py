"""The one place that turns a command's error into its reply."""

import logging

from bots.commands.context import Screen, said
from core.errors import FootnoteError, UnavailableError

log = logging.getLogger(__name__)


def failure_screen(error: Exception) -> Screen:
    if isinstance(error, UnavailableError):
        # The cause may name the operator's hosts.
        log.warning("A command failed: %s", error)
        return said("⚠️ A service that I need isn't answering; please try again in a moment.")
    if isinstance(error, FootnoteError):
        return said(f"⚠️ {error}")
    log.error("A command failed.", exc_info=error)
    return said("⚠️ Something went wrong on my side; please try again.")
