"""A Drive folder's files, at any depth, as a listing."""

from collections.abc import Iterable, Mapping
from mimetypes import guess_extension

from core.errors import FootnoteError
from kb.files import document_name, is_clutter, is_environment, is_wanted
from kb.readers.formats import named_format
from kb.readers.selection import HIDDEN, UNSUPPORTED, is_supported, skipped_among
from kb.secrets import why_secret
from kb.sources.google.addresses import EDITORS
from kb.sources.google.api import Drive, Item
from kb.sources.listing import ENVIRONMENT, GoneError, Listing, SourceEntry, told_apart

_SHORTCUT = "behind a shortcut that leads outside the folder"


class Walk:
    def __init__(self, drive: Drive, stored: Mapping[str, str]) -> None:
        """`stored` has the address of each document that the source has here, by its name."""
        self._drive = drive
        self._stored = stored
        self._listing = Listing(by_address=True, has_loose_pictures=True)
        self._seen: set[str] = set()
        self._files: list[tuple[str, Item]] = []
        self._shortcuts: dict[str, str] = {}

    def listing(self, root: Item) -> Listing:
        listing = self._listing
        self._seen.add(root.id)
        waiting = [("", root)]
        while waiting:
            path, folder = waiting.pop()
            waiting += self._sort(path, self._children(path, folder))
        # A shortcut to something inside adds nothing: that is read where it lies.
        listing.skipped |= {name: _SHORTCUT for name, to in self._shortcuts.items() if to not in self._seen}
        listing.skipped |= skipped_among([name for name, _ in self._files])
        # Smallest first, so that an export which Google never finishes holds up few others.
        self._files.sort(key=lambda file: (file[1].size, file[0], file[1].id))
        listing.entries = told_apart(
            [entry_for(self._drive, name, item) for name, item in self._files if name not in listing.skipped]
        )
        listing.unread_urls -= {item.address.url for _, item in self._files}
        return listing

    def _children(self, path: str, folder: Item) -> list[Item]:
        listing, children = self._listing, []
        if not folder.can_list:
            advice = (
                f"The folder's access is limited; in Drive, share it with {self._drive.email} as a viewer."
            )
            if not path:
                raise FootnoteError(advice)
            kept = {url for name, url in self._stored.items() if name.startswith(path)}
            listing.unread_urls |= kept
            (listing.failures if kept else listing.warnings).append(f"{path}: {advice}")
            return []
        try:
            for page in self._drive.pages(folder):
                children += page.files
                if page.incomplete_search:
                    self._note_gap(
                        path or folder.name, "Google Drive listed only part of it; try again later."
                    )
        except FootnoteError as error:
            if not (path or children):
                raise
            self._note_gap(path or folder.name, str(error))
        return children

    def _note_gap(self, folder: str, cause: str) -> None:
        """Any file may have been moved into the part that was not listed."""
        self._listing.failures.append(f"{document_name(folder)}: {cause}")
        self._listing.unread_urls.update(self._stored.values())

    def _sort(self, path: str, children: Iterable[Item]) -> list[tuple[str, Item]]:
        """Notes the files, and returns the subfolders."""
        skipped, subfolders = self._listing.skipped, []
        unseen = {item.id: item for item in children if item.id not in self._seen}
        self._seen.update(unseen)
        if path and is_environment(path.split("/")[-2], [item.name for item in unseen.values()]):
            skipped[path] = ENVIRONMENT
            return []
        for item in unseen.values():
            name = document_name(path + file_name(item))
            if item.target:
                self._shortcuts[name] = item.target
            elif not (item.editor or is_wanted(item.name)):
                if not is_clutter(item.name):
                    skipped[name + "/" * item.is_folder] = HIDDEN
            elif item.is_folder:
                subfolders.append((f"{name}/", item))
            elif has_content(item):
                self._files.append((name, item))
            else:
                skipped[name] = UNSUPPORTED
        return subfolders


def has_content(item: Item) -> bool:
    """Forms, drawings, maps and the like have none to download."""
    return bool(item.editor) or not item.mime_type.startswith("application/vnd.google-apps.")


def plain_name(name: str) -> str:
    """In Drive a name may have a slash, as in "Minutes 3/11"."""
    return document_name(name.replace("/", "-"))


def file_name(item: Item) -> str:
    """Drive knows a file's type without an extension, but the readers go by one."""
    name = plain_name(item.name)
    if item.editor:
        extension = f".{item.editor.extension}"
        return name if name.lower().endswith(extension) else name + extension
    if named_format(name) or is_supported(name) or why_secret(name, b""):
        return name
    office = {editor.exported_as: f".{editor.extension}" for editor in EDITORS}
    extension = office.get(item.mime_type) or guess_extension(item.mime_type) or ""
    return name + extension if named_format(f"file{extension}") else name


def entry_for(drive: Drive, name: str, item: Item) -> SourceEntry:
    def read() -> tuple[str, bytes]:
        # Before a mark that tells namesakes apart can disguise the name.
        if reason := why_secret(name, b""):
            raise GoneError(reason)
        return name, drive.content(item)

    return SourceEntry(name, item.address.url, read, item.checksum or item.version)
