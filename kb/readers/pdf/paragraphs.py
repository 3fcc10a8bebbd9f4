"""Groups the lines of a column into paragraphs."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from kb.readers.pdf.layout import Line, Paragraph, Style, same_size
from kb.readers.pdf.spelling import CONTENTS_ENTRY
from kb.readers.wrapping import BULLET, LABELLED, NUMBERED, SENTENCE_END, first_word, joint

# In multiples of the type size. No column of prose is narrower, so shorter lines were ended on purpose.
_NARROWEST_COLUMN = 12
# A line's neighbours show where its column ends, even on a page that mixes widths.
_NEIGHBOURS = 4


def body_style(pages: list[list[Line]]) -> Style:
    amounts: Counter[Style] = Counter()
    for line in (line for lines in pages for line in lines):
        amounts[line.style] += len(line.text)
    return max(amounts, key=amounts.__getitem__, default=Style(10))


def line_spacing(pages: list[list[Line]]) -> float:
    """The usual distance between the lines of a paragraph, in multiples of the type size."""
    steps = Counter(
        round(step, 1)
        for lines in pages
        for above, line in pairwise(lines)
        if line.style == above.style
        and not SENTENCE_END.search(above.text[-6:])
        and above.right - above.left > _NARROWEST_COLUMN * line.style.size
        and 0.8 < (step := (line.baseline - above.baseline) / line.style.size) < 2.6
    )
    return max(steps, key=steps.__getitem__, default=1.2)


def paragraphs(lines: list[Line], spacing: float, body: Style) -> Iterator[Paragraph]:
    rights = [line.right for line in lines]
    start = 0
    for index, line in enumerate(lines):
        edge = max(rights[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS + 1])
        following = lines[index + 1] if index + 1 < len(lines) else None
        if following is None or not _continues(line, following, index == start, edge, spacing, body):
            yield Paragraph(lines[start : index + 1], _is_full(line, "a-long-word", edge))
            start = index + 1


def _continues(line: Line, following: Line, is_first: bool, edge: float, spacing: float, body: Style) -> bool:
    size, text, next_text = line.style.size, line.text, following.text
    step = (following.baseline - line.baseline) / size
    is_code = [each.style.monospaced and not body.monospaced for each in (line, following)]
    if all(is_code):
        return step < 3 * spacing
    if not same_size(line.style, following.style) or step > max(spacing, 1.2) * 1.15 + 0.1:
        return False
    if BULLET.match(next_text) or next_text[0] in "☐☑☒" or CONTENTS_ENTRY.search(text[-20:]):
        return False
    ends_sentence = SENTENCE_END.search(text[-6:])
    is_full = _is_full(line, first_word(next_text), edge)
    if next_text[0].islower() and not ends_sentence and not NUMBERED.match(next_text):
        return is_full or (
            text.count(" ") >= 2 and not any(is_code) and line.style.bold == following.style.bold
        )
    if size > 1.15 * body.size and not ends_sentence:
        return not next_text[0].isdigit()  # a title, centred or broken by hand
    if line.style.bold != following.style.bold or any(is_code):
        return False
    if NUMBERED.match(next_text) and (
        ends_sentence or NUMBERED.match(text) or following.left < line.left - 2
    ):
        return False
    if LABELLED.match(next_text) and (ends_sentence or (is_first and LABELLED.match(text))):
        return False
    is_indented = following.left - line.left > 0.6 * size
    hangs = is_first and (BULLET.match(text) or NUMBERED.match(text))
    # Thai marks no end of sentence, so there the indent alone has to tell.
    may_end = ends_sentence or not joint(text, next_text)
    return is_full and not (is_indented and may_end and not hangs)


def _is_full(line: Line, next_word: str, edge: float) -> bool:
    """Whether the next word would not have fitted, so that the line was wrapped rather than ended."""
    width = line.right - line.left
    needed = (len(next_word) + 2) * 1.25 * width / len(line.text)
    return edge - line.left > _NARROWEST_COLUMN * line.style.size and line.right + needed > edge
