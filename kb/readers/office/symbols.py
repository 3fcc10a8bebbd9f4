"""Tick boxes, bullets, and the fonts that show a symbol in place of each letter."""

from dataclasses import replace

from kb.readers.blocks import Block

BULLET = "-"
TICKED, UNTICKED, CROSSED, SQUARE = "☑", "☐", "☒", "❑"
MARKS = frozenset("☑☒✓✔✗✘❌")


def _from(first: int, symbols: str) -> dict[int, str]:
    return dict(enumerate(symbols, start=first))


_FONTS = {
    "symbol": {
        **_from(0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"),
        **_from(0x61, "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"),
        **_from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…"),
        **_from(0xC0, "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"),
        0xF2: "∫",
    },
    "wingdings": {
        **_from(0x28, "☎✆✉✉"),
        **_from(0x4A, "☺😐☹"),
        **_from(0x6C, "●○■☐☐❑❑"),
        **_from(0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
        **_from(0xDF, "←→↑↓"),
        **_from(0xE7, "←→↑↓"),
        **_from(0xEF, "⇦⇨⇧⇩⬄"),
        **_from(0xFB, "✗✓☒☑"),
        0x78: CROSSED,
        0xA8: UNTICKED,
        0xAB: "★",
    },
    "wingdings 2": {**_from(0x4F, "✗✓☒☑☒☒"), **dict.fromkeys((0x2A, 0x30, 0x35, 0xA3), UNTICKED)},
    "wingdings 3": {},
    "webdings": {0x61: "✓", 0x63: UNTICKED, 0x72: "✗"},
}
_BOXES = {**dict.fromkeys("☐□◻▢⬜❏❐❒", UNTICKED), **dict.fromkeys("☑✅🗹", TICKED), "⊠": CROSSED}


def is_symbol_font(font: str) -> bool:
    return font.lower() in _FONTS


def shown(text: str, font: str) -> str:
    """In Unicode. A symbol's code is stored as it is or above U+F000; an ornament becomes a space."""
    symbols = _FONTS.get(font.lower())
    if symbols is None:
        return text
    codes = (code - 0xF000 if 0xF000 <= code <= 0xF0FF else code for code in map(ord, text))
    return "".join(symbols.get(code, " ") if 0x20 <= code <= 0xFF else chr(code) for code in codes)


def tick_box(is_ticked: bool) -> str:
    return TICKED if is_ticked else UNTICKED


def bullet(glyph: str, font: str = "") -> str:
    """A box, a tick or a cross says something about its item. Other bullets are all alike."""
    # LibreOffice renames the font but keeps the codes, and no other font has a bullet at these.
    glyph = shown(glyph, "wingdings" if "\uf0fb" <= glyph <= "\uf0fe" else font).strip()
    return glyph if glyph in MARKS or glyph == SQUARE else _BOXES.get(glyph, BULLET)


def with_crosses_as_ticks(blocks: list[Block]) -> list[Block]:
    """A cross in a box marks it as chosen, except in a file that also has ticks, where it may mean no."""
    if any(TICKED in block.text for block in blocks):
        return blocks
    return [replace(b, text=b.text.replace(CROSSED, TICKED)) if CROSSED in b.text else b for b in blocks]
