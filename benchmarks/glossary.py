"""A glossary's load, search and formatting against their targets. Exits 1 if one is missed.

Run it from the repository's root: python -m benchmarks.glossary
"""

import random
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from tempfile import TemporaryDirectory

from core.language.keywords import keyword
from core.settings import read_settings
from core.store import arrivals, chunks, publishing
from core.store.knowledge_bases import StoredKb
from footnote.wiring import App
from kb.glossary.formatting import entry_markdown
from kb.glossary.glossaries import Glossaries
from kb.glossary.parsing import read_glossary

TARGETS_MS = {(500, "first load"): 50, (500, "search"): 1, (500, "formatting"): 1, (10_000, "search"): 5}
QUESTIONS = 300
THAI_WORDS = """
    สถานะ ประจุ พลังงาน ไฟฟ้า แรงดัน กระแส ระบบ ข้อมูล อัตรา ต้นทุน กำลัง ผลิต โหลด สูงสุด เฉลี่ย สำรอง ราคา เวลา
    อุณหภูมิ แสง ลม น้ำ เครื่อง สาย หน่วย วัด ควบคุม พยากรณ์ ประสิทธิภาพ สูญเสีย ตลาด สัญญา รายวัน พื้นที่ ขนาด
    """.split()  # noqa: SIM905


def generate(count: int) -> tuple[bytes, list[str]]:
    """Terms with every field, an acronym for one in five, and questions about them in English and Thai."""
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlucm", k=chance.randint(4, 10))) for _ in range(5000)]
    # As in real text, a few words are in very many entries, and those are the slow ones to search for.
    frequencies = list(accumulate(1 / rank for rank in range(10, len(words) + 10)))

    def phrase(length: int) -> str:
        return " ".join(chance.choices(words, cum_weights=frequencies, k=length))

    terms, acronyms, questions = ["terms:"], ["acronyms:"], []
    for number in range(count):
        name, thai = phrase(3).title(), "".join(chance.sample(THAI_WORDS, 3))
        terms.append(
            f'  term{number}:\n    en: "{name}"\n    th: "{thai}"\n    definition: "The {phrase(12)}"\n'
            f'    data_column: "{phrase(1)}_pct"\n    target: "> {number}%"\n'
            f'    related: ["term{chance.randrange(count)}"]'
        )
        acronym = f"AC{number - number % 5}"
        if number % 5 == 0:
            acronyms.append(f'  {acronym}: "{name}"')
        questions += [
            f"What is {name}?",
            f"How does the {phrase(2)} change the {acronym} of a {phrase(3)}?",
            f"{thai}ของเดือนมีนาคมเป็นเท่าไร",
        ]
    return "\n".join(terms + acronyms).encode(), chance.sample(questions, QUESTIONS)


def store(app: App, content: bytes) -> StoredKb:
    """As ingestion leaves it, but for the vectors, which the glossary never reads."""
    parsed = read_glossary("glossary.yaml", content)
    assert parsed
    kb = app.knowledge_base("default")
    with app.database.write() as connection:
        document = arrivals.receive(connection, kb.id, "glossary.yaml", content)
        embedded = [chunks.Embedded(passage, [0.0], 0) for passage in parsed.passages]
        chunks.replace_from(connection, document.id, 0, embedded, "none")
        publishing.publish(connection, document, len(embedded), None, kind="glossary")
    return app.knowledge_base("default")


def best_ms(action: Callable[[], object], repeats: int) -> float:
    """CPU time, since other programs share the machine."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        action()
        times.append(time.process_time() - start)
    return min(times) * 1000


def percentile_95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


def measure(count: int) -> dict[str, float]:
    content, questions = generate(count)
    with TemporaryDirectory() as home, App(read_settings({"FOOTNOTE_HOME": home})) as app:
        kb = store(app, content)

        def load() -> None:
            keyword.cache_clear()
            assert Glossaries(app.database).consult(kb, questions[0]).entries

        first_load = best_ms(load, 40 if count < 1000 else 2)
        lookup = app.glossaries._lookup(kb)

        def search(question: str) -> list:
            return lookup.search(question, lookup.names.mentions(question))

        def format_all(matches: list) -> list[str]:
            return [entry_markdown(match.entry, "th") for match in matches]

        return {
            "first load": first_load,
            "search": percentile_95([best_ms(partial(search, q), 3) for q in questions]),
            "formatting": percentile_95([best_ms(partial(format_all, search(q)), 3) for q in questions]),
            "whole consultation": percentile_95(
                [best_ms(partial(app.glossaries.consult, kb, q), 3) for q in questions]
            ),
            "define with a typo": best_ms(partial(app.glossaries.define, kb, "trem12x"), 3),
        }


def main() -> None:
    missed = False
    for count in (500, 10_000):
        for step, milliseconds in measure(count).items():
            target = TARGETS_MS.get((count, step))
            over = target is not None and milliseconds >= target
            verdict = f"  target {target} ms: {'MISSED' if over else 'met'}" if target else ""
            print(f"{count:>6,} terms  {step:<19}{milliseconds:9.2f} ms{verdict}")
            missed |= over
    sys.exit(missed)


if __name__ == "__main__":
    main()
