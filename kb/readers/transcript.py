"""WebVTT and SubRip transcripts: running text, under the time at which it is said."""

import re
from collections.abc import Iterator
from html import unescape

from pysubs2 import SSAFile

from core.language.text import one_line
from kb.readers.blocks import Block, Reading
from kb.readers.errors import corrupt
from kb.readers.wrapping import LABELLED, SENTENCE_END, joint

# About as much speech as one passage holds. A section runs on to the end of its sentence, within reason.
_SECTION_MS = 45_000
_LONGEST_SECTION_MS = 75_000
_VOICE = re.compile(r"<v(?:\.[\w.]+)? +([^<>]+)>")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|\{\\[^{}]*\}")
_SRT_TIME = re.compile(r":\d\d,\d+ *-->")
_WORD_TIME = re.compile(r"<\d[\d:.]+>")


def read_transcript(text: str) -> Reading:
    sections: list[tuple[int, list[list[str]]]] = []  # start, and the pieces of each speaker's turn
    last_line = last_speaker = ""
    for start, speaker, line in _lines(text):
        elapsed = start - sections[-1][0] if sections else _LONGEST_SECTION_MS
        if elapsed >= _LONGEST_SECTION_MS or (elapsed >= _SECTION_MS and SENTENCE_END.search(last_line[-6:])):
            sections.append((start, []))
        turns = sections[-1][1]
        if not turns or speaker != last_speaker or LABELLED.match(line):
            turns.append([f"{speaker}: " if speaker else "", line])
        else:
            turns[-1] += [joint(last_line, line), line]
        last_line, last_speaker = line, speaker
    blocks = []
    for start, turns in sections:
        blocks.append(Block("heading", _clock(start), level=1))
        blocks += [Block("text", "".join(pieces)) for pieces in turns]
    return Reading(blocks)


def _lines(text: str) -> Iterator[tuple[int, str, str]]:
    dialect = "srt" if _SRT_TIME.search(text) else "vtt"
    # pysubs2 takes any line with two times in it for the start of a cue.
    cues = SSAFile.from_string(_WORD_TIME.sub("", text), format_=dialect, keep_html_tags=True)
    if not cues and not text.lstrip().startswith("WEBVTT"):
        raise corrupt("VTT or SRT")
    previous = ""
    for cue in cues:
        speaker = ""
        # What follows a blank line is a comment or the next cue's name.
        for marked_up in cue.text.partition(r"\N\N")[0].split(r"\N"):
            speaker = voice[1].strip() if (voice := _VOICE.search(marked_up)) else speaker
            line = one_line(unescape(_MARKUP.sub("", marked_up)))
            # Automatic captions show each line again while the next one rolls in.
            if line and speaker + line != previous:
                previous = speaker + line
                yield cue.start, speaker, line


def _clock(milliseconds: int) -> str:
    minutes, seconds = divmod(milliseconds // 1000, 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
