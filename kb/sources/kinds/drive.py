"""A folder or a file in Google Drive as a source."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from hashlib import sha256
from io import BytesIO
from typing import NoReturn
from zipfile import BadZipFile, ZipFile

from core.errors import FootnoteError
from core.settings import Settings
from core.store import versions
from core.store.knowledge_bases import OPERATOR
from kb.sources.connector import Checked, Sync
from kb.sources.google import downloads
from kb.sources.google.account import KEY_VARIABLE, NoAccessError, has_key
from kb.sources.google.addresses import Address, address_in, servers
from kb.sources.google.api import Drive
from kb.sources.google.downloads import NotOfferedError, public_file
from kb.sources.google.folders import Walk, entry_for, file_name, has_content, plain_name
from kb.sources.listing import GoneError, Listing, SourceEntry
from kb.sources.permission import check_may_use_credentials

NAME = downloads.NAME

_BINNED = "It is in Google Drive's bin."
_NOT_PUBLIC = (
    'Google asks for a sign-in, or the file no longer exists. Under Share, choose "Anyone with the link"'
    " and let viewers download it"
)


def locate(text: str, settings: Settings, *, trusted: bool) -> str | None:
    return address.url if (address := address_in(text)) else None


def uses_credentials(location: str, settings: Settings) -> bool:
    """A file may be public, which only asking shows. `listed` sees to who may have more than that."""
    return _address(location).shape == "folder" and has_key(settings)


def check(settings: Settings) -> Checked | None:
    if not has_key(settings):
        return None
    try:
        drive = Drive(settings)
        drive.check()
    except FootnoteError as error:
        return Checked(False, str(error))
    return Checked(True, f"The key works; share folders and files with {drive.email}.")


@contextmanager
def listed(sync: Sync) -> Iterator[Listing]:
    address = _address(sync.source.location)
    try:
        listing = _folder(sync, address) if address.shape == "folder" else _file(sync, address)
    except GoneError as error:
        if not (stored := _stored(sync)):
            raise
        listing = Listing([SourceEntry(name, url, partial(_raise, error)) for name, url in stored.items()])
    listing.by_address = True
    yield listing


def _folder(sync: Sync, address: Address) -> Listing:
    if not has_key(sync.settings):
        raise FootnoteError(
            f"A Drive folder is read by a service account, even if it is public; set {KEY_VARIABLE} to its"
            " key, or add each file by its public link."
        )
    return _shared(sync, address)


def _file(sync: Sync, address: Address) -> Listing:
    source, settings = sync.source, sync.settings
    if source.added_in == OPERATOR and has_key(settings):
        try:
            return _shared(sync, address)  # first, because it tells whether a download is needed
        except NoAccessError:
            with suppress(NotOfferedError):
                return _public(settings, address)
            raise
    with suppress(NotOfferedError):
        return _public(settings, address)
    if not has_key(settings):
        raise FootnoteError(f"{_NOT_PUBLIC}, or have a service account's key set in {KEY_VARIABLE}.")
    try:
        check_may_use_credentials(source.kind, source.location, source.added_in, settings)
    except FootnoteError as error:
        raise FootnoteError(f"{_NOT_PUBLIC}. Or it can stay private: {error}") from None
    return _shared(sync, address)


def _public(settings: Settings, address: Address) -> Listing:
    address, name, content = public_file(servers(settings).docs, address)
    name = plain_name(name)
    return Listing([SourceEntry(name, address.url, lambda: (name, content), _digest(content))])


def _digest(content: bytes) -> str:
    """An export is a zip that is dated afresh each time, so only what is in it counts."""
    with suppress(BadZipFile, NotImplementedError, ValueError), ZipFile(BytesIO(content)) as package:
        content = ascii([(part.filename, part.file_size, part.CRC) for part in package.infolist()]).encode()
    return sha256(content).hexdigest()


def _shared(sync: Sync, address: Address) -> Listing:
    drive = Drive(sync.settings)
    item = drive.item(address)
    if item.trashed:
        raise GoneError(_BINNED)
    if item.target:
        raise FootnoteError("It is a shortcut; open it, and add the address that it leads to.")
    if not item.is_folder:
        if not has_content(item):
            raise FootnoteError("Of Google's own types, only Docs, Sheets and Slides can be read.")
        return Listing([entry_for(drive, file_name(item), item)])
    stored = _stored(sync)
    listing = Walk(drive, stored).listing(item)
    if not listing.entries and not listing.failures:
        # An empty list proves nothing, so each file is asked for by itself.
        listing.entries = [
            SourceEntry(name, url, partial(_unlisted, drive, url)) for name, url in stored.items()
        ]
    return listing


def _unlisted(drive: Drive, url: str) -> NoReturn:
    with suppress(NoAccessError):
        if drive.item(_address(url)).trashed:
            raise GoneError(_BINNED)
    raise FootnoteError("The folder lists no documents, so it was kept; if that is meant, remove the source.")


def _stored(sync: Sync) -> dict[str, str]:
    with sync.database.read() as connection:
        found = versions.from_source(connection, sync.source.id)
    return {version.filename: version.url for version in found if version.url}


def _address(location: str) -> Address:
    address = address_in(location)
    assert address, "only what `locate` gives is stored"
    return address


def _raise(error: FootnoteError) -> NoReturn:
    raise error
