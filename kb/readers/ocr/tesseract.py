"""Runs the Tesseract program on one picture."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from PIL import Image

_RUN_SECONDS = 60


class Word(NamedTuple):
    text: str
    confidence: float  # 0 to 100
    left: int
    width: int
    height: int


class TextLine(NamedTuple):
    text: str
    words: list[Word]
    paragraph: tuple[str, str]


class Orientation(NamedTuple):
    degrees: int  # anticlockwise, to set the picture upright
    script: str


@dataclass(frozen=True, slots=True)
class Tesseract:
    program: str
    languages: list[str]

    def lines(self, picture: Image.Image, languages: list[str]) -> list[TextLine] | None:
        """None if the program failed."""
        # The table has the confidences, but only the plain text spaces Thai and Chinese rightly.
        settings = ("tessedit_create_txt", "tessedit_create_tsv", "preserve_interword_spaces")
        options = [part for name in settings for part in ("-c", f"{name}=1")]
        output = self._output(picture, ["-l", "+".join(languages), *options])
        if "txt" not in output or "tsv" not in output:
            return None
        words: dict[tuple[str, str, str], list[Word]] = {}
        for row in output["tsv"].split("\n")[1:]:
            cells = row.split("\t")
            if len(cells) == 12 and cells[11].strip():
                word = Word(cells[11], float(cells[10]), int(cells[6]), int(cells[8]), int(cells[9]))
                words.setdefault((cells[2], cells[3], cells[4]), []).append(word)
        texts = [line for line in output["txt"].split("\n") if line.strip()]
        if len(texts) != len(words):
            texts = [" ".join(word.text for word in line) for line in words.values()]
        return [TextLine(text, line, at[:2]) for text, (at, line) in zip(texts, words.items(), strict=True)]

    def orientation(self, picture: Image.Image) -> Orientation | None:
        """A guess, which needs a few lines of text and the osd data."""
        report = self._output(picture, ["--psm", "0", "-c", "min_characters_to_try=10"]).get("osd", "")
        found = re.search(r"Orientation in degrees: (\d+).*Script: (\w+)", report, re.DOTALL)
        return Orientation(int(found[1]), found[2]) if found else None

    def _output(self, picture: Image.Image, options: list[str]) -> dict[str, str]:
        """What it wrote, by the files' extensions."""
        with TemporaryDirectory() as name:
            folder = Path(name)
            picture.save(folder / "in.pgm")
            if _run([self.program, str(folder / "in.pgm"), str(folder / "out"), *options]) is None:
                return {}
            return {path.suffix[1:]: path.read_text("utf-8", "replace") for path in folder.glob("out.*")}


def find_tesseract() -> Tesseract | None:
    """With its languages, English first."""
    program = shutil.which("tesseract")
    listing = program and _run([program, "--list-langs"])
    languages = set((listing or "").splitlines()[1:]) - {"", "osd", "snum"}
    if not program or not languages:
        return None
    return Tesseract(program, sorted(languages, key=lambda name: (name != "eng", name)))


def _run(command: list[str]) -> str | None:
    # Its threads make it slower, not faster, on a busy machine.
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(command, capture_output=True, timeout=_RUN_SECONDS, env=environment, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode("utf-8", "replace")
