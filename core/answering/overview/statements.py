"""The sentences of a passage, and how well each would do as a line that is read alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile

from core.answering.overview.tables import table_in_a_line
from core.language import lexicon
from core.language.display import FORMULA
from core.language.pieces import ITEM_MARK, PIECE_CHARS, Line, Piece, is_unpunctuated, lines_of
from core.language.text import CELL_SEPARATOR, one_line, words
from core.passages import Chunk

# A bullet with fewer words is a phrase, which says something only together with its neighbours.
PHRASE_WORDS = 6
LIST_CHARS = 260
FULL_PASSAGE_CHARS = 600
# At or below this, a sentence is worse than none.
USELESS = -1.0

_FILLER = re.compile(rf"^(?:(?:{lexicon.FILLER_STARTS}),? )+", re.IGNORECASE)
_GOES_ON = re.compile(r"\W*(?:So|But|A:)(?!\w)")
_LEANS_ON_IT = re.compile(r"(?:This|That|These|It|They)\b")
_NAMES_IT = re.compile(r"\b(?:called|known as|referred to as)\b")
_AHEAD = re.compile(r"the following|as follows|these")
_SPOKEN_START = re.compile(rf"\b(?:(?:{lexicon.SPOKEN_STARTS}) )+(?!that|much|many|on\b)")
_ITSELF = re.compile(rf"\bthis (?:{lexicon.WHOLE_NOUNS})\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]{2,}")
_NUMBER = re.compile(r"(?<= )\d[\d:]*%?(?=[ ,.]|$)")
_ADDRESS = re.compile(r" \(https?://(?:[^\s()]|\([^\s()]*\))+\)|\[citation needed\]")
_NOT_WORDS = re.compile(rf"`[^`]*`|{FORMULA}|https?://\S+")
_MERITS = tuple(
    (re.compile(pattern, re.IGNORECASE), merit)
    for pattern, merit in (
        (rf"^\W*(?:{lexicon.LEANING_STARTS})(?![\w-])", -0.35),
        (r"\b(?:this|these|those|(?:in|like|do|for|of) that)\b", -0.2),
        (rf"\b(?:{lexicon.POINTING_WORDS})\b", -0.3),
        # A lecturer tells what is being done to an example.
        (r"^(?:\w+ )?we (?!recommend|require|expect|offer|provide)", -0.08),
        (r"^(?:in|for) the whole\b", 0.1),
        (r"=.*=.*=", -0.3),
        (r"^(?:\S+ ){1,4}(?:it|they|them|both)\b", -0.2),
        (r"^(?:if|when|once|say|please)\b", -0.1),
        (r"\(\d+ ?mins?\)|\be\.g\.?$", -0.6),
        (rf"\b(?:{lexicon.ANNOUNCING_WORDS})\b", -0.45),
        (r"\b(?:i(?=[ '][a-z])|my|me)\b", -0.15),
        (r"^(?!\w{3,20}: ).*\?\W*$|^(?:Q|question|source|problem): ", -0.4),
        (r"\bquestion (?:is|to)\b|\bboth questions?\b|^(?:\w+ ){0,2}(?:a similar|the same)\b", -0.25),
        (r"(?::|\.\.\.|…|,)$", -0.45),
        (r"[$€£฿]\d|\d ?%|\b\d+ (?:business |working )?(?:day|week|month|hour)s?\b", 0.06),
        (r"^[(^]|https?://|!$", -0.25),
        (r"\b(?:e\.g\.|for example|for instance|suppose|imagine|maybe|also)", -0.08),
        (rf"(?<![a-z])(?:{lexicon.DEFINING_WORDS})(?![a-z])", 0.1),
    )
)


@dataclass(frozen=True, slots=True)
class Statement:
    chunk: Chunk
    start: int  # in its passage
    end: int
    text: str  # on one line, without its bullet and its links' addresses
    merit: float  # by its wording alone; about 0 for a plain sentence, on the scale of a cosine
    is_list: bool = False  # so it still says something when it is cut short

    @property
    def excerpt(self) -> str:
        return self.chunk.passage.content[self.start : self.end]


def statements_of(chunk: Chunk) -> list[Statement]:
    content = chunk.passage.content
    if content == chunk.passage.section_heading:
        return []
    lines = [_as_spoken(content, line) for line in lines_of(content)]
    found = [*_prose(chunk, lines), *_tables(chunk, lines), *_slide(chunk, lines)]
    return sorted((each for each in found if each.merit > USELESS), key=lambda each: each.start)


def _as_spoken(content: str, line: Line) -> Line:
    """Automatic captions have no stops, but a speaker starts most sentences with "so" or "okay"."""
    start, end = line.pieces[0].start, line.pieces[-1].end
    text = content[start:end]
    if (
        line.kind != "text"
        or len(text) < LIST_CHARS
        or is_unpunctuated(text)
        or re.search(r"[.?!;:。]( |$)", text[30:])
    ):
        return line
    cuts = [start, *(start + match.start() for match in _SPOKEN_START.finditer(text, 1)), end]
    return Line("text", tuple(Piece(a, b, content[a:b].strip()) for a, b in pairwise(cuts)))


def _slide(chunk: Chunk, lines: Sequence[Line]) -> Iterator[Statement]:
    """All of a passage that is only a few bullets without stops."""
    content = chunk.passage.content
    is_bulleted = all(line.kind == "item" and not line.pieces[-1].text.endswith((".", "?")) for line in lines)
    if is_bulleted and lines[1:] and len(content) <= LIST_CHARS:
        text = _joined([_plain(line) for line in content.split("\n") if line.strip()])
        yield Statement(chunk, 0, len(content), text, max(_merit(text), -0.3) + 0.25, is_list=True)


def _tables(chunk: Chunk, lines: Sequence[Line]) -> Iterator[Statement]:
    for is_table, run in groupby(lines, lambda line: line.kind == "row"):
        if is_table:
            rows = [line.pieces[0] for line in run]
            text = table_in_a_line([_ADDRESS.sub("", row.text) for row in rows])
            # Where cells are missing, the others would seem to be of the wrong columns.
            is_ragged = len({row.text.count(CELL_SEPARATOR) for row in rows}) > 1 and " · " in text
            merit = 0.25 if rows[2:] and not is_ragged and _WORD.findall(text)[3:] else -0.45
            # It may go on in another passage.
            text += "; …" * (FULL_PASSAGE_CHARS < rows[-1].end == len(chunk.passage.content))
            yield Statement(chunk, rows[0].start, rows[-1].end, text, merit, is_list=True)


def _prose(chunk: Chunk, lines: Sequence[Line]) -> Iterator[Statement]:
    is_introduced = False
    for number, line in enumerate(lines):
        before = lines[number - 1] if number else None
        # An item needs what introduces its list, and what follows code mostly remarks on its output.
        is_introduced = line.kind == "item" and (is_introduced or bool(before and _introduces(before)))
        setting = -0.12 * is_introduced - 0.08 * bool(before and before.kind == "code")
        if line.kind in ("code", "row"):
            continue
        following = [*takewhile(lambda each: each.kind in ("text", "item"), lines[number + 1 : number + 12])]
        # Without a stop, it runs on into the code after it.
        runs_on = any(each.kind == "code" for each in lines[number + 1 : number + 2]) and not (
            line.pieces[-1].text.endswith((".", ":", "?", "!")) or is_unpunctuated(line.pieces[-1].text)
        )
        yield from _sentences(chunk, line, following, setting - 0.25 * (runs_on and not line.pieces[1:]))
        if _introduces(line) and following:
            yield _introduced(chunk, line.pieces[-1], following)
        elif (
            _is_phrase(line)
            and not (before and _is_phrase(before))
            and following
            and _is_phrase(following[0])
        ):
            run = [each.pieces[0] for each in (line, *takewhile(_is_phrase, following))]
            text = _joined([_plain(piece.text) for piece in run])
            yield Statement(chunk, run[0].start, run[-1].end, text, _merit(text) - 0.05, is_list=True)


def _sentences(chunk: Chunk, line: Line, following: Sequence[Line], setting: float) -> Iterator[Statement]:
    """Each alone, and together with the next if that leans on it: "… This is called overfitting." """
    nexts = [*line.pieces[1:], following[0].pieces[0] if following else None]
    for place, (piece, after) in enumerate(zip(line.pieces, nexts, strict=True)):
        text = _plain(piece.text)
        merit = _merit(text) + setting + 0.06 * (place == 0) - 0.15 * bool(_GOES_ON.match(piece.text))
        if piece is not line.pieces[-1] and not text.rstrip("\"”')").endswith((".", "?", "!", "。")):
            text += " …"
        if is_unpunctuated(text) and place:
            # Only a paragraph is sure to start with a sentence.
            text, merit = f"… {text}", merit - 0.15
        # The rest of a sentence that was too long for one piece.
        is_rest = place > 0 and len(line.pieces[place - 1].text) > PIECE_CHARS - 40 and text[:1].islower()
        yield Statement(chunk, piece.start, piece.end, text, merit - is_rest)
        if after and text.endswith(".") and (leaning := _LEANS_ON_IT.match(second := _plain(after.text))):
            merit += _merit("Some" + second[leaning.end() :]) - 0.08 + 0.25 * bool(_NAMES_IT.search(second))
            yield Statement(chunk, piece.start, after.end, f"{text} {second}", merit)


def _introduced(chunk: Chunk, lead: Piece, following: Sequence[Line]) -> Statement:
    """A list, or a sentence, with what introduces it."""
    items = [each.pieces[0] for each in takewhile(lambda each: each.kind == "item", following)]
    texts = [_plain(piece.text) for piece in items or following[0].pieces[:1]]
    opening = _plain(lead.text)
    text = f"{opening} {_joined(texts)}" + "; …" * (len(items) > 10)
    merit = _merit(f"{_AHEAD.sub('the', opening)} {texts[0].rstrip('.')}")
    merit -= 0.3 * (len(opening.split()) < 2) + 0.2 * ("?" in text) + 0.15 * (len(text) > LIST_CHARS)
    end = (items or following[0].pieces[:1])[-1].end
    return Statement(chunk, lead.start, end, text, merit - 0.1 * (not items), is_list=bool(items[1:]))


def _introduces(line: Line) -> bool:
    return line.kind != "code" and line.pieces[-1].text.endswith(":")


def _joined(items: Sequence[str]) -> str:
    return "; ".join(item.rstrip(".,;") for item in items).replace(":; ", ": ")


def _is_phrase(line: Line) -> bool:
    text = line.pieces[0].text
    is_short = not line.pieces[1:] and len(words(text)) <= PHRASE_WORDS
    return line.kind in ("item", "text") and is_short and not text.endswith((":", "?", ".", "}"))


def _plain(text: str) -> str:
    mark = ITEM_MARK.match(text)
    text = _ADDRESS.sub("", one_line(text[mark.end() :] if mark else text))
    rest = _FILLER.sub("", text)
    return text if rest == text or not rest else rest[0].upper() + rest[1:]


def _merit(text: str) -> float:
    # A name in code, or a short formula, counts as a word.
    prose = _NOT_WORDS.sub(lambda match: "Name" if len(match[0]) < 40 else "#" * 20, text)
    # So does a date or an amount, among enough others.
    if len(_WORD.findall(prose)) > 4:
        prose = _NUMBER.sub("some", prose, count=3)
    count = sum(word[0].isalpha() for word in words(prose))
    if count < 3:
        return USELESS - 1
    worded = _ITSELF.sub("the whole", text)
    merit = sum(merit for pattern, merit in _MERITS if pattern.search(worded))
    symbols = 1 - sum(char.isalpha() or char == " " for char in prose) / len(prose)
    if is_unpunctuated(text):
        return merit
    return merit - 0.07 * max(0, 9 - count) - 2 * max(0, symbols - 0.15) - 0.1 * text[0].islower()
