"""What a summary and a quiz of a 50-page document cost, and what they do to others' questions.

    python -m benchmarks.study EVAL_FOLDER

The document is the articles of squad2, under their headings, as far as 50 pages of 500 words. Each figure is
a ratio to questions about it in the same run, with the cache off. The longest quiz is also made of as large a
table and list of terms, which give the most to choose from. It exits 1 if a target is missed.
"""

import argparse
import json
import os
import sys
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event, Thread
from time import perf_counter, process_time

from benchmarks.figures import Row, show
from core.settings import read_settings
from footnote.background import SWITCH_SECONDS
from footnote.wiring import App
from kb.study.requests import MOST_ITEMS
from tests.helpers import PRODUCT_VARIABLES, add_file, ask

WORDS = 50 * 500
QUESTIONS = 20
RUNS = 5
MOST_COST = 10
# Beside someone who asks without a pause, a question may take this much longer than beside another asker.
MOST_DELAY = 1.5


def document(folder):
    """Its text, and the questions that it answers."""
    texts, names = [], set()
    for path in sorted((folder / "docs").iterdir()):
        if sum(len(text.split()) for text in texts) < WORDS:
            texts.append(path.read_text())
            names.add(path.name)
    rows = map(json.loads, (folder / "questions.jsonl").read_text().splitlines())
    return "\n\n".join(texts), [row["question"] for row in rows if names.intersection(row["documents"])]


def dense_documents(text):
    words = sorted({word for word in text.split() if word.isalpha() and word.islower()})
    pairs = [(f"{words[n]} {words[-n]}", " ".join(words[n * 7 % 997 :: 311][:7])) for n in range(1500)]
    yield "table.csv", "Name,Group,Use\n" + "\n".join(f"{a},{words[len(b)]},{b}" for a, b in pairs)
    yield "terms.md", "# Terms\n\n" + "\n".join(f"- {name}: {meaning}" for name, meaning in pairs)


def seconds(clock, work):
    started = clock()
    work()
    return clock() - started


def beside(work, asking):
    """A question's median time while `work` is done over and over."""
    stopping = Event()

    def repeat():
        while not stopping.is_set():
            work()

    sys.setswitchinterval(SWITCH_SECONDS)  # as in a worker
    thread = Thread(target=repeat)
    thread.start()
    try:
        return median(seconds(perf_counter, asking) for _ in range(QUESTIONS))
    finally:
        stopping.set()
        thread.join()


def measure(app, folder):
    text, questions = document(folder)
    add_file(app, "reader.md", text)
    kb, ours, theirs = app.knowledge_base("default"), cycle(questions[:QUESTIONS]), cycle(questions[::-1])

    def asking():
        assert not ask(app, next(ours)).error

    def summarising():
        assert ask(app, "summarise reader.md").answer.startswith("**Summary")

    def quizzing():
        assert app.quiz_maker.make(kb, "reader.md", 5)

    asking()  # Loads the models.
    question = median(seconds(process_time, asking) for _ in range(QUESTIONS))
    yield Row(f"A question about {len(text.split()):,} words", f"{question * 1000:.0f} ms of CPU")
    for name, work in (("summary", summarising), ("quiz", quizzing)):
        # The first may fill a cache that the others use, so the slowest counts.
        costs = [seconds(process_time, work) / question for _ in range(RUNS)]
        figure = f"{max(costs):.1f}× a question at most, median {median(costs):.1f}×"
        yield Row(f"A {name}, in CPU time", figure, f"under {MOST_COST}×", max(costs) < MOST_COST)
        usual = beside(lambda: ask(app, next(theirs)), asking)
        delay = beside(work, asking) / usual
        figure = f"{delay:.1f}× its time beside other questions"
        yield Row(
            f"A question beside one {name} after another", figure, f"under {MOST_DELAY}×", delay < MOST_DELAY
        )
    for name in ["reader.md", *(add_file(app, *each).filename for each in dense_documents(text))]:
        longest = partial(app.quiz_maker.make, app.knowledge_base("default"), name, MOST_ITEMS)
        cost = max(seconds(process_time, longest) for _ in range(3)) / question
        figure = f"{cost:.1f}× a question at most"
        yield Row(f"A quiz of {MOST_ITEMS} on {name}", figure, f"under {MOST_COST}×", cost < MOST_COST)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path, help="the folder that holds squad2 and the other question sets")
    folder = parser.parse_args().sets / "squad2"
    if not folder.is_dir():
        parser.error(f"{folder} is not there.")
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(PRODUCT_VARIABLES) or name == "FOOTNOTE_MODEL_CACHE"
    }
    with (
        TemporaryDirectory() as home,
        App(read_settings(env | {"FOOTNOTE_HOME": home, "FOOTNOTE_CACHE_HOURS": "0"})) as app,
    ):
        rows = list(measure(app, folder))
    show(rows)
    sys.exit(any(row.met is False for row in rows))


if __name__ == "__main__":
    main()
