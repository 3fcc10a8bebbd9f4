"""The number of a list item, in each of the styles that Word has a name for."""

from kb.readers import numerals

_LATIN = "abcdefghijklmnopqrstuvwxyz"
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_ALPHABETS = {
    "lowerLetter": _LATIN,
    "upperLetter": _LATIN.upper(),
    "russianLower": _RUSSIAN,
    "russianUpper": _RUSSIAN.upper(),
    "lowerGreek": "αβγδεζηθικλμνξοπρστυφχψω",
    "thaiLetters": "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicAbjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "ganada": "가나다라마바사아자차카타파하",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノ"
    "ハヒフヘホマミムメモヤユヨラリルレロワヲン",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "chicago": "*†‡§",
}
_HAN = "〇一二三四五六七八九"
_DIGITS = {
    "thaiNumbers": "๐๑๒๓๔๕๖๗๘๙",
    "hindiNumbers": "०१२३४५६७८९",
    "decimalFullWidth": "０１２３４５６７８９",
    "ideographDigital": _HAN,
}
_HAN_COUNTING = ("chineseCounting", "japaneseCounting", "taiwaneseCounting")
_SMALL = (
    *("", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_ORDINALS |= {"nine": "ninth", "twelve": "twelfth"}


def numeral(number: int, style: str) -> str:
    """In plain digits where the style is unknown or can't write the number."""
    if style == "none":
        return ""
    if style == "decimalZero":
        return f"{number:02}"
    if not 0 < number < 4000:
        return str(number)
    if letters := _ALPHABETS.get(style):
        rounds, place = divmod(number - 1, len(letters))
        return letters[place] * (rounds + 1)
    if digits := _DIGITS.get(style):
        return "".join(digits[int(digit)] for digit in str(number))
    if style in ("upperRoman", "lowerRoman"):
        return numerals.numeral(number, "I" if style == "upperRoman" else "i")
    if style == "ordinal":
        ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        return f"{number}{ending}"
    if style in ("cardinalText", "ordinalText") and number < 100:
        return _in_words(number, is_ordinal=style == "ordinalText")
    if style.startswith(_HAN_COUNTING) and number < 100:
        tens, units = divmod(number, 10)
        return _HAN[tens] * (tens > 1) + "十" * (tens > 0) + _HAN[units] * (units > 0)
    return str(number)


def _in_words(number: int, *, is_ordinal: bool) -> str:
    words = [_SMALL[number]] if number < 20 else [*filter(None, (_TENS[number // 10], _SMALL[number % 10]))]
    if is_ordinal:
        last = words[-1]
        words[-1] = _ORDINALS.get(last) or (f"{last[:-1]}ieth" if last.endswith("y") else f"{last}th")
    return "-".join(words).capitalize()
