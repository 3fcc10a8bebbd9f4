"""A list item's number in letters or Roman numerals."""

_ROMAN = {
    "m": 1000,
    "cm": 900,
    "d": 500,
    "cd": 400,
    "c": 100,
    "xc": 90,
    "l": 50,
    "xl": 40,
    "x": 10,
    "ix": 9,
    "v": 5,
    "iv": 4,
    "i": 1,
}


def numeral(number: int, kind: str) -> str:
    """`kind` is how the first item is written: 1, a, A, i or I."""
    written = ""
    if kind in ("a", "A"):
        while number > 0:
            number, letter = divmod(number - 1, 26)
            written = chr(ord("a") + letter) + written
    elif kind in ("i", "I") and 0 < number < 4000:
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            written += letters * times
    return (written.upper() if kind.isupper() else written) or str(number)
