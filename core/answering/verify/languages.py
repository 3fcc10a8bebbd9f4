"""A rough guess at a text's language: enough to tell a translation from a paraphrase."""

import re

from core.language.keywords import fold
from core.language.text import non_latin_share

# English comes first, and so wins a tie.
COMMONEST_WORDS = {
    "en": "the is are was of to and in on at a an for you it not no be by with what when who how do does can",
    "es": "el la los las es son de del y en un una que se no por para con al a cuándo qué quién cómo puede",
    "fr": "le la les est sont de du des et en un une que pour avec pas ne à au il vous quand qui doit",
    "de": "der die das ist sind und ein eine nicht mit von zu am um im für den wann wer wie darf muss",
    "pt": "o os as é são de do da dos e em um uma que não para com às no na quando quem deve",
    "it": "il lo la gli le è sono di del della e un una che non per con alle entro quando chi deve",
    "nl": "de het een is zijn en van niet met op om voor je wanneer wie hoe moet mag",
}

_SCRIPTS = {"th": "[ก-๛]", "ja": "[ぁ-ヿ]", "ko": "[가-힣]", "zh": "[一-鿿]", "ru": "[а-я]", "ar": "[ء-ي]"}
# A sentence in Thai still has its product names and commands in Latin letters.
_OTHER_SCRIPT_SHARE = 0.25


def language_of(text: str) -> str:
    folded = fold(text)
    if non_latin_share(folded) >= _OTHER_SCRIPT_SHARE:
        return next((language for language, letter in _SCRIPTS.items() if re.search(letter, folded)), "und")
    found = set(re.findall(r"\w+", folded))
    return max(
        COMMONEST_WORDS, key=lambda language: len(found.intersection(COMMONEST_WORDS[language].split()))
    )


def in_latin_letters(language: str) -> bool:
    return language in COMMONEST_WORDS
