"""A rough guess at a text's language: enough to tell a translation from a paraphrase."""

import re

from core.language.alphabets import language_by_script
from core.language.keywords import fold
from core.language.lexicon import COMMONEST_WORDS
from core.language.text import non_latin_share

# A sentence in Thai still has its product names and commands in Latin letters.
_OTHER_SCRIPT_SHARE = 0.25


def language_of(text: str) -> str:
    folded = fold(text)
    if non_latin_share(folded) >= _OTHER_SCRIPT_SHARE:
        return language_by_script(folded, guess=True) or "und"
    found = set(re.findall(r"\w+", folded))
    return max(
        COMMONEST_WORDS, key=lambda language: len(found.intersection(COMMONEST_WORDS[language].split()))
    )


def in_latin_letters(language: str) -> bool:
    return language in COMMONEST_WORDS
