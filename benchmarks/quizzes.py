"""A quiz's CPU time against a question's, on documents of about 50 pages.

    python -m benchmarks.quizzes EVAL_FOLDER

It exits 1 if a quiz takes ten times a question's time or more.
"""

import json
import os
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

from benchmarks.figures import Row, show
from core.schemas import QueryRequest
from core.settings import read_settings
from footnote.wiring import App
from tests.helpers import add_file

QUESTIONS = 15
RUNS = 3


def documents(sets):
    """The handbook as one file of 155 KB, and as much of a table and of a list of terms."""
    pages = sorted((sets / "handbook" / "docs").iterdir())
    yield "handbook.md", "\n\n".join(page.read_text() for page in pages)
    words = sorted(
        {word for page in pages for word in page.read_text().split() if word.isalpha() and word.islower()}
    )
    pairs = [(f"{words[n]} {words[-n]}", " ".join(words[n * 7 % 997 :: 311][:7])) for n in range(1500)]
    yield "table.csv", "Name,Group,Use\n" + "\n".join(f"{a},{words[len(b)]},{b}" for a, b in pairs)
    yield "terms.md", "# Terms\n\n" + "\n".join(f"- {name}: {meaning}" for name, meaning in pairs)


def seconds(work, *arguments, **options):
    started = process_time()
    work(*arguments, **options)
    return process_time() - started


def measure(sets, home):
    env = {"FOOTNOTE_HOME": home, "FOOTNOTE_CACHE_HOURS": "0"}
    env |= {name: os.environ[name] for name in ["FOOTNOTE_MODEL_CACHE"] if name in os.environ}
    lines = (sets / "handbook" / "questions.jsonl").read_text().splitlines()[:QUESTIONS]
    with App(read_settings(env)) as app:
        names = [add_file(app, name, text).filename for name, text in documents(sets)]
        kb = app.knowledge_base("default")
        requests = [
            QueryRequest(knowledge_base_id=kb.id, question=json.loads(line)["question"]) for line in lines
        ]
        question = median(seconds(app.pipeline.ask, request) for request in requests)
        yield Row("A question", f"median {question:.2f} s of CPU", "", None)
        for name in names:
            for count in (20, 5):
                slowest = max(
                    seconds(app.quiz_maker.make, kb, name, count, seed=seed) for seed in range(RUNS)
                )
                figure = f"slowest {slowest:.2f} s, {slowest / question:.1f}× a question"
                yield Row(f"A quiz of {count} on {name}", figure, "under 10×", slowest < 10 * question)


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with TemporaryDirectory() as home:
        rows = list(measure(Path(sys.argv[1]), home))
    show(rows)
    sys.exit(any(row.met is False for row in rows))


if __name__ == "__main__":
    main()
