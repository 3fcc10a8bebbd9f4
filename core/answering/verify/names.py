"""The names, links and code of a claim that its sources don't have."""

import html
import re

from core.answering.verify.languages import in_latin_letters
from core.language.keywords import fold, keyword, keywords
from core.language.lexicon import NOT_NAMES
from core.language.markdown import split_code
from core.language.text import sentences

_LINK = re.compile(
    r"(?:\b[a-z][a-z0-9+.-]{1,20}://|\bmailto:|(?<=\]\())[^\s<>()\[\]`\"'|ก-๛]+"
    r"|(?<![\w.+@-])(?:[a-z0-9_.+-]+@)?(?:[a-z0-9_-]+\.)+[a-z]{2,}\b(?:/[^\s<>()\[\]`\"'|ก-๛]*)?",
    re.IGNORECASE,
)
_LETTERS = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏ]+")
_FULL_NAME = re.compile(r"\b(?!The )[A-Z][a-z]+(?: [A-Z][a-z]+)+")
_CODE_WORD = re.compile(r"-{0,2}\w+")
_NOT_NAMES = re.compile(NOT_NAMES)


def links(text: str) -> set[str]:
    plain = html.unescape(re.sub(r"\\(?=\W|_)", "", text))
    return {re.sub(r"^(?:https?://|mailto:)|[.,;:!?*/]+$", "", link) for link in _LINK.findall(plain)}


def foreign_links(claim: str, source: str) -> set[str]:
    known = links(source)
    hosts = {link.partition("/")[0].lower() for link in known}
    return {link for link in links(claim) - known if link.lower() not in hosts}


def foreign_code(claim: str, source: str) -> set[str]:
    code = " ".join(re.sub(r"^\s*```.*", "", piece) for piece, is_code in split_code(claim) if is_code)
    known = set(_CODE_WORD.findall(source))
    return set(_CODE_WORD.findall(code)) - known - {word.lstrip("-") for word in known}


def names(text: str, *, first_words: bool = False) -> list[str]:
    """Words with a capital that the start of a sentence does not explain."""
    found = []
    prose = "".join(" code " if is_code else piece for piece, is_code in split_code(text))
    for sentence in sentences(_LINK.sub("link", prose)):
        for word in _LETTERS.finditer(sentence):
            before = sentence[: word.start()].rstrip(" *_")
            opens = not any(map(str.isalpha, before)) or before[-1] in ':|"“(—–'
            in_name = re.match(r" ?\d|'s\b|’s\b", sentence[word.end() :]) and word[0].isupper()
            if word[0].islower() or _NOT_NAMES.fullmatch(word[0]):
                continue
            if not opens or in_name or not word[0][1:].islower() or (first_words and keyword(word[0])):
                found += [word[0]] if word[0] != "A" or not opens else []
    return found


def missing_from(source: str, wanted: list[str]) -> list[str]:
    present = set(_LETTERS.findall(source))
    stems = {keyword(word) or fold(word) for word in present}
    # The B of "Hall B" is not the article or variable "b".
    return [n for n in wanted if (n not in present if len(n) == 1 else (keyword(n) or fold(n)) not in stems)]


def swaps_a_name(claim: str, support: str, title: str) -> bool:
    """Whether the claim has one full name where its support has another, beside the same word."""
    ours, theirs = _full_names(claim), _full_names(support)
    return any(
        beside & other_beside
        for name, beside in ours.items()
        if missing_from(f"{title} {support}", name.split()) == name.split()
        for other, other_beside in theirs.items()
        if missing_from(claim, other.split()) == other.split()
    )


def _full_names(text: str) -> dict[str, set[str]]:
    return {
        name[0]: {*keywords(text[: name.start()])[-1:], *keywords(text[name.end() :])[:1]}
        for name in _FULL_NAME.finditer(text)
    }


def names_in_translation(claim: str, language: str, source_language: str) -> list[str]:
    """Those that a translator would have left as they are."""
    found = names(claim)
    if not in_latin_letters(language):
        return found
    if not in_latin_letters(source_language):
        return []  # They are transliterated.
    # One capitalised word may be a translated noun, and in German any run of them may.
    runs = "" if language == "de" else " ".join(re.findall(r"(?<=\w )[A-Z]\w+(?: [A-Z]\w+)+", claim))
    return [name for name in found if not name[1:].islower() or name in runs.split()]
