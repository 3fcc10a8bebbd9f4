"""Telling a changed document from a notice that a server shows in its place, with status 200."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from core.language.text import words

# A notice is a few sentences, in a page that may have much markup.
_MAX_NOTICE_BYTES = 1024 * 1024
_MAX_NOTICE_CHARS = 1500

_TITLE = re.compile(rb"<(title|h1)\b[^<>]{0,200}>([^<]{1,200})", re.IGNORECASE)
_PASSWORD_FIELD = re.compile(rb"""<input\b[^<>]{0,300}\btype=["']?password""", re.IGNORECASE)
_OUTAGE = re.compile(
    r"(?:down for|offline for|under|undergoing|scheduled|planned|performing|site) (?:\w+ )?maintenance"
    r"|^maintenance$|maintenance (?:mode|in progress)|\bback (?:soon|shortly|online)|be right back"
    r"|(?:temporarily|currently|service|site is) (?:unavailable|down|offline)|try again (?:later|in|soon)"
    r"|(?:server|application|unexpected|database) error|error (?:establishing|occurred)|went wrong"
    r"|bad gateway|gateway time-?out|too many requests|access denied|account (?:has been )?suspended"
    r"|(?:log|sign)[ -]?in (?:to (?:continue|view|see|access|your)|required|with)|please (?:log|sign)[ -]?in"
    r"|must (?:be )?(?:log|sign)(?:ged|ed)?[ -]?in|^(?:log|sign)[ -]?in\W*$|session (?:has )?expired"
    r"|just a moment|checking your browser|enable javascript|you are (?:a )?human|welcome to nginx"
    r"|domain (?:is for sale|has expired)"
    r"|wartungs(?:arbeiten|modus)|en maintenance|en mantenimiento|em manutenção|in manutenzione"
    r"|メンテナンス中|维护中|ปิดปรับปรุง|технические работы",
    re.IGNORECASE | re.MULTILINE,
)
_NOT_FOUND = re.compile(r"page (?:was |could |can)?not (?:be )?found|404\W{1,3}(?:page )?not found", re.I)


@dataclass(frozen=True, slots=True)
class Change:
    """A document that has become short."""

    before: frozenset[str]  # its words; none if it is new
    after: frozenset[str]
    says: Literal["outage", "not found"] | None


def may_be_notice(content: bytes) -> bool:
    return len(content) <= _MAX_NOTICE_BYTES and b"\0" not in content and not content.startswith(b"%PDF")


def change_to(text: str, content: bytes, before: str) -> Change | None:
    """None if the new text can't be a notice."""
    if not text or len(text) > _MAX_NOTICE_CHARS:
        return None
    old, new = _words(before), _words(text)
    says: Literal["outage", "not found"] | None = None
    # A page that keeps its words and gains a banner is still that page.
    if _is_lost(old, new):
        titles = [title.decode(errors="replace").strip() for _, title in _TITLE.findall(content)]
        said = "\n".join([text, *titles])
        if _PASSWORD_FIELD.search(content) or _says_anew(_OUTAGE, said, before):
            says = "outage"
        elif _says_anew(_NOT_FOUND, said, before):
            says = "not found"
    return Change(old, new, says)


def notices_among(changes: Mapping[str, Change], documents: int, missing: int) -> set[str]:
    """`documents` is how many the source has here, and `missing` how many of its pages were not found."""
    found = {name for name, change in changes.items() if change.says == "outage"}
    if missing > documents / 2:  # A site may send every address to the one page that holds its notice.
        found |= {name for name, change in changes.items() if _is_lost(change.before, change.after)}
    # A page that is new to the sitemap has no earlier text to tell by.
    shown = {changes[name].after for name in found}
    found |= {name for name, change in changes.items() if change.after in shown}
    return found | _turned_into_one(changes, documents)


def _turned_into_one(changes: Mapping[str, Change], documents: int) -> set[str]:
    """Those that turned into one and the same text, if half of the source's documents did.

    This needs no wording, so it holds in any language. A notice may name the page, or the time.
    """
    changed = [change for change in changes.values() if change.before]
    needed = max(2, documents / 2)
    counts = Counter(word for change in changed for word in _without_numbers(change.after))
    notice = {word for word, count in counts.items() if count >= needed}
    alike = {
        name: change
        for name, change in changes.items()
        if len(notice & change.after) >= len(notice | _without_numbers(change.after)) / 2
    }
    olds = [change.before for change in alike.values() if change.before]
    shared = frozenset.intersection(*olds) if olds else frozenset()

    def has_turned(change: Change) -> bool:
        # Pages made from one template are alike too, but they keep the words that set them apart.
        own = _without_numbers(change.before - shared) or change.before
        return bool(notice - change.before) and len(own - change.after) > len(own) * 3 / 4

    return set(alike) if sum(map(has_turned, alike.values())) >= needed else set()


def _words(text: str) -> frozenset[str]:
    return frozenset(words(text.casefold()))


def _without_numbers(found: frozenset[str]) -> set[str]:
    return {word for word in found if not any(map(str.isdigit, word))}


def _is_lost(old: frozenset[str], new: frozenset[str]) -> bool:
    return len(old - new) > len(old) / 3


def _says_anew(wording: re.Pattern[str], text: str, before: str) -> bool:
    return any(found[0].casefold() not in before.casefold() for found in wording.finditer(text))
