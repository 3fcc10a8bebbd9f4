"""Superscripts and subscripts, as documents have them (10⁻⁶, CO₂) and as people type them (10^-6, CO2)."""

import re

RAISED = dict(zip("0123456789+-−–=()niTkmx", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱᵀᵏᵐˣ", strict=True))
LOWERED = dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))

_HIGH, _LOW = "".join(RAISED.values()), "".join(LOWERED.values())
_RAISE = str.maketrans(RAISED)
_FLATTEN = str.maketrans(
    {form: plain for forms in (RAISED, LOWERED) for plain, form in reversed(forms.items())}
)

# A subscript of a letter is none of these: H₂O is H2O, but 45¹ is not 451, nor 101₂ 1012.
APART = re.compile(rf"([{_HIGH}]+|(?<=\d)[{_LOW}]+)")
_ANY = re.compile(f"[{_HIGH}{_LOW}^]")
_EXPONENT = r"[-−+]?(?:[0-9]+(?![.,]?[0-9])|[nikmx](?![a-z]))"
_TYPED = re.compile(rf"(?<=[\w)])\^(?:({_EXPONENT})|\(({_EXPONENT})\)|\{{({_EXPONENT})\}})")
_OF_LETTER = re.compile(rf"(?<=[A-Za-z)])[{_LOW}]+")
# Raised after a longer word, it is a footnote's mark.
_POWER = re.compile(
    rf"(?:(?<![\d.,])(\d++(?:[.,]\d++)*+)|(?<![^\W\d])([^\W\d{_HIGH}]{{1,2}}))? ?([{_HIGH}]+)"
)
_WRITTEN = re.compile(rf"(?<!\w)[\w^{_HIGH}{_LOW}]++(?:(?<=\^)-\d+)?")


def in_one_form(text: str) -> str:
    """With 10⁻⁶ for 10^-6, and CO2 for CO₂."""
    if not _ANY.search(text):
        return text
    text = _TYPED.sub(lambda typed: typed[typed.lastindex or 0].translate(_RAISE), text)
    return _OF_LETTER.sub(lambda index: index[0].translate(_FLATTEN), text)


def split_powers(text: str) -> tuple[str, list[str]]:
    """The text without what is raised, and its powers, each as one word: "10⁻⁶", and "m2" for m²."""
    if not _ANY.search(text):
        return text, []
    powers = []

    def base(power: re.Match[str]) -> str:
        number, symbol, exponent = power.groups()
        if number or symbol:
            powers.append(number + exponent if number else symbol.casefold() + exponent.translate(_FLATTEN))
        return f"{number or symbol or ''} "

    return _POWER.sub(base, in_one_form(text)), powers


def scripts_as_in(text: str, question: str) -> str:
    """The question with "CO₂" for its "CO2", if the text has it so. To the models they are two words."""
    if not _ANY.search(text):
        return question
    written = {_typed(word): word for word in _WRITTEN.findall(text) if _ANY.search(word) and word[1:]}
    return _WRITTEN.sub(
        lambda word: word[0] if word[0] in text else written.get(_typed(word[0]), word[0]), question
    )


def _typed(word: str) -> str:
    word = in_one_form(word).casefold()
    return word if word[0].isdigit() else word.translate(_FLATTEN)
