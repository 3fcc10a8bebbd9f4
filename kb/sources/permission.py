"""Who may have what read with the operator's credentials."""

from contextlib import suppress

from core.errors import FootnoteError
from core.scope import is_home
from core.settings import Settings
from core.store.knowledge_bases import OPERATOR
from kb.sources.connector import locate, services
from kb.sources.locations import shown


def permitted(text: str, settings: Settings, *, trusted: bool, added_in: str | None) -> tuple[str, str]:
    """The kind and the location of an address that this caller may add. It makes no request."""
    kind, location = locate(text, settings, trusted=trusted)
    check_permitted(kind, location, added_in, settings)
    return kind, location


def check_permitted(kind: str, location: str, added_in: str | None, settings: Settings) -> None:
    """`added_in` is OPERATOR, or the workspace of the admin who asked for it."""
    service = services().get(kind)
    if service and service.uses_credentials(location, settings):
        check_may_use_credentials(kind, location, added_in, settings)


def check_may_use_credentials(kind: str, location: str, added_in: str | None, settings: Settings) -> None:
    if added_in == OPERATOR:
        return
    platform, _, workspace_id = (added_in or "").partition(":")
    if not (added_in and is_home(platform, workspace_id, settings)):
        raise FootnoteError(
            "That would be read with the credentials of this bot's owner, which are not for use here;"
            " export the documents and upload them."
        )
    if (kind, location) not in {located(address, settings) for address in settings.sources.allowed_sources}:
        raise FootnoteError(
            "That would be read with the credentials of this bot's owner. Ask them to add it with"
            f" `footnote add`, or to put {shown(location)} in FOOTNOTE_ALLOWED_SOURCES."
        )


def located(address: str, settings: Settings) -> tuple[str, str] | None:
    """Only the same item counts: an address does not show what lies inside what."""
    with suppress(FootnoteError):
        return locate(address, settings, trusted=False)
    return None
