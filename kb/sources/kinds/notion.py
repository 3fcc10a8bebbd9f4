"""A Notion page or database, with all that lies under it."""

from collections.abc import Iterator
from contextlib import contextmanager

from core.errors import FootnoteError
from core.settings import Settings
from core.store import documents, versions
from kb.sources.connector import Checked, Sync
from kb.sources.listing import Listing
from kb.sources.notion.addresses import address_of, ids_in, pasted_id
from kb.sources.notion.api import CONNECTING, INTEGRATIONS, TOKEN, Api, token_in
from kb.sources.notion.walk import Copy, Walk

NAME = "Notion"


def locate(text: str, settings: Settings, *, trusted: bool) -> str | None:
    return address_of(item_id) if (item_id := pasted_id(text)) else None


def uses_credentials(location: str, settings: Settings) -> bool:
    return bool(token_in(settings))


def check(settings: Settings) -> Checked | None:
    if not token_in(settings):
        return None
    try:
        api = Api(settings)
        name = api.own_user().get("name") or "the integration"
        if next(api.recent(1), None) is None:
            return Checked(
                False, f"Notion accepts the token of {name}, but shows it no page yet; {CONNECTING}."
            )
    except FootnoteError as error:
        return Checked(False, str(error))
    return Checked(True, f"Notion accepts the token of {name}.")


@contextmanager
def listed(sync: Sync) -> Iterator[Listing]:
    if not token_in(sync.settings):
        raise FootnoteError(
            "A Notion page can't be read without a token, even if it is public. Export it (•••, Export,"
            f" Markdown & CSV) and add the zip. Or, to follow it, make an integration at {INTEGRATIONS},"
            f" set {TOKEN} to its secret, then {CONNECTING}."
        )
    [root_id] = ids_in(sync.source.location)
    yield Walk(Api(sync.settings), root_id, _copies(sync)).listing()


def _copies(sync: Sync) -> dict[str, Copy]:
    with sync.database.read() as connection:
        indexed = versions.indexed_from(connection, sync.source.id)
        copies = {
            item_id: Copy(version.filename, "")
            for version in versions.from_source(connection, sync.source.id)
            for item_id in ids_in(version.url or "")
        }
        for (name, url, _), document in indexed.items():
            original = documents.original(connection, document.id) or b""
            copies.update(dict.fromkeys(ids_in(url or ""), Copy(name, original.decode())))
    return copies
