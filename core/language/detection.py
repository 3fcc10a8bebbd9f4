"""Which language a text is in. Where that is in doubt, it is undetermined."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import pycld2

from core.language.text import non_latin_share

ENGLISH = "en"
# Of code, figures, names and what is too short to tell.
UNDETERMINED = "und"

# English articles that quote foreign names stay near 1%; Thai ones full of English terms start near 30%.
REAL_SHARE = 0.15
# About a page. A long English handbook may have one chapter in Thai.
PAGE_LETTERS = 2000
# Fewer are a formula's Greek letters or a name, however short the document.
FEWEST_LETTERS = 10
# Languages in Latin script take a short sentence to tell apart.
FEWEST_LATIN_LETTERS = 15

# English is sometimes taken for Scots, and Latin is nearly always "lorem ipsum".
_READ_AS = {"sco": ENGLISH, "la": UNDETERMINED, "un": UNDETERMINED}
_CODE = re.compile(r"^(`{3,})$.*?^\1$", re.MULTILINE | re.DOTALL)
_PUNCTUATION = ".,;:!?¿¡()\"'“”„«»’"


def is_foreign(language: str | None) -> bool:
    """Whether the English models can't read it."""
    return language not in (ENGLISH, UNDETERMINED, None)


def language_name(language: str) -> str:
    return next((name.title() for name, code in pycld2.LANGUAGES if code == language), "another language")


def language_asked_in(question: str) -> str:
    """The code, such as "de". Of a few words in Latin script, it is a guess that is sometimes wrong."""
    if non_latin_share(question) > 0.5:
        return next(iter(_shares(_other_script(question), guess=True)))
    return next(iter(_shares(" ".join(filter(_is_plain, _words(question))))))


def languages_of(passages: Iterable[str]) -> list[str]:
    """The languages that a real part of a document is in, the main one first. There is always one."""
    letters: Counter[str] = Counter()
    for page in _pages(passages):
        other = "" if page.isascii() else _other_script(page)
        count, other_count = sum(map(str.isalpha, page)), sum(map(str.isalpha, other))
        if other_count >= max(FEWEST_LETTERS, REAL_SHARE * count):
            letters[next(iter(_shares(other, guess=True)))] += other_count
            count -= other_count
        # Names and identifiers belong to no language, and the rows of a table repeat its headers.
        latin = [word for word in _words(page) if word.islower() and _is_plain(word)]
        telling = " ".join(latin) if sum(map(len, set(latin))) >= FEWEST_LATIN_LETTERS else ""
        letters.update({language: round(count * share) for language, share in _shares(telling).items()})
    enough = max(min(REAL_SHARE * letters.total(), PAGE_LETTERS), 1)
    if letters[ENGLISH] >= enough:
        letters[ENGLISH] += letters.pop(UNDETERMINED, 0)
    # Texts in other languages borrow much from English, and seldom the other way round.
    main, *others = sorted(
        [language for language, count in letters.items() if count >= enough] or [UNDETERMINED],
        key=lambda language: -letters[language] * (2 if is_foreign(language) else 1),
    )
    return [main, *(language for language in others if language != UNDETERMINED)]


def _pages(passages: Iterable[str]) -> Iterator[str]:
    page = ""
    for passage in passages:
        page += _CODE.sub("", passage) + "\n"
        if len(page) >= PAGE_LETTERS:
            yield page
            page = ""
    yield page


def _words(text: str) -> list[str]:
    return [word.strip(_PUNCTUATION) for word in text.split()]


def _is_plain(word: str) -> bool:
    return word.isalpha() and (word.isascii() or _is_latin(word[0]))


def _is_latin(char: str) -> bool:
    return char <= "\u036f" or "\u1e00" <= char <= "\u1eff"  # the second range has Vietnamese


def _other_script(text: str) -> str:
    return " ".join("".join(" " if _is_latin(char) else char for char in text).split())


def _shares(text: str, *, guess: bool = False) -> dict[str, float]:
    """The largest first."""
    # The library rejects controls and unassigned characters.
    printable = text if text.isprintable() else "".join(filter(str.isprintable, text))
    reliable, _, found = pycld2.detect(printable, isPlainText=True, bestEffort=guess)
    shares: dict[str, float] = {}
    for _, code, percent, _ in found if reliable or guess else ():
        if percent:
            language = _READ_AS.get(code, code)
            shares[language] = shares.get(language, 0) + percent / 100
    return shares or {UNDETERMINED: 1}
