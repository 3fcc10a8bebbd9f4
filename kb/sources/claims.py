"""Whose a name is, when a source's document meets an upload or another source's."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from core.passages import Passage
from core.store import chunks, documents, versions
from core.store.database import Database
from core.store.sources import StoredSource
from core.store.versions import Version
from kb.contents import text_of
from kb.files import document_name
from kb.likeness import is_new_version
from kb.readers.archives import is_archive
from kb.sources.naming import Names


@dataclass(frozen=True, slots=True)
class Claim:
    name: str | None  # to store it by; none if another document serves in its place
    remark: str | None = None
    replaces_upload: bool = False


class Claims:
    def __init__(
        self,
        database: Database,
        source: StoredSource,
        names: Names,
        read_text: Callable[[str, bytes], str],
        *,
        asked: bool,
        beside: Collection[str],
    ) -> None:
        self._database = database
        self._source = source
        self._names = names
        self._read_text = read_text
        self._asked = asked
        self._beside = beside

    def of(self, name: str, url: str | None, content: bytes) -> Claim:
        zipped, content_hash = is_archive(name, content), documents.hash_of(content)
        choices = self._names.choices(name)
        kept = self._names.stored_as(name)
        choice = kept or next(choices)
        while True:
            with self._database.read() as connection:
                found = versions.under_name(connection, self._source.kb_id, choice, members=zipped)
            held = [version for version in found if version.status != "error"]
            others = [version for version in held if version.source_id != self._source.id]
            is_upload = bool(others) and not any(version.source_id for version in others)
            is_copy = any(v.content_hash == content_hash or (v.url and v.url == url) for v in others)
            if is_upload and (is_copy or any(self._is_this_file(version, name) for version in others)):
                return Claim(choice, replaces_upload=True)
            if stand_in := next((v for v in others if v.stands_in_for == self._source.id), None):
                return Claim(choice) if zipped else Claim(None, stand_in_remark(stand_in, content_hash))
            if not others or len(others) < len(held):
                renamed = f"{name}: The name is taken, so it is stored as {choice}."
                return Claim(choice, None if choice in (name, kept) else renamed)
            if is_copy:  # Another source has this very document, and goes on looking after it.
                return Claim(None, f"{name}: Another source already provides it.")
            may_replace = is_upload and self._asked and not zipped and choice not in self._beside
            if may_replace and self._is_new_version(choice, name, content):
                return Claim(choice, f"{choice}: It replaces the upload of that name.", replaces_upload=True)
            choice = next(choices)

    def _is_this_file(self, upload: Version, name: str) -> bool:
        if upload.path is None:
            return False
        return document_name(upload.path) == document_name(str(Path(self._source.location, name)))

    def _is_new_version(self, upload: str, name: str, content: bytes) -> bool:
        before = text_of(stored_passages(self._database, self._source, [upload]))
        return is_new_version(before, self._read_text(name, content))


def stand_in_remark(upload: Version, content_hash: str | None = None) -> str:
    has_changed = content_hash not in (None, upload.source_hash)
    return (
        f"{upload.filename}: An upload stands in for the source's copy"
        f"{', which has changed since' if has_changed else ''}; remove the upload to follow the source again."
    )


def stored_passages(database: Database, source: StoredSource, names: Sequence[str]) -> list[Passage]:
    with database.read() as connection:
        found = [chunk for name in names for chunk in chunks.of_all_versions(connection, source.kb_id, name)]
    return sorted((chunk.passage for chunk in found), key=lambda passage: passage.paragraph_index)
