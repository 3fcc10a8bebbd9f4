"""Time and peak memory of reading and chunking a 100-page and a 1,000-page PDF.

Run it from the repository's root: python -m benchmarks.reading
"""

import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from kb.chunking import chunk_reading
from kb.readers import read_document
from tests.samples import make_pdf

PAGE_COUNTS = (100, 1000)
REPEATS = 3


def generate(page_count: int) -> bytes:
    """A heading and about 500 words to a page."""
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(5000)]

    def paragraph() -> str:
        return " ".join(" ".join(chance.choices(words, k=14)).capitalize() + "." for _ in range(6))

    return make_pdf(["\n".join([f"# Part {n}", *(paragraph() for _ in range(6))]) for n in range(page_count)])


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1024**2 if sys.platform == "darwin" else 1024
    )


def measure(warm_up: bytes, pdf: bytes) -> tuple[float, float, int]:
    """CPU seconds, the rise in peak memory over that of the loaded libraries, and the passages made."""
    read_document("warm-up.pdf", warm_up)
    memory, start = peak_megabytes(), time.process_time()
    passages = chunk_reading(read_document("book.pdf", pdf), "book.pdf")
    return time.process_time() - start, peak_megabytes() - memory, len(passages)


def main() -> None:
    results = []
    # A peak never falls and a child inherits it, so each step gets a new process and this one stays small.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        for page_count in PAGE_COUNTS:
            pdf = pool.submit(generate, page_count).result()
            runs = [pool.submit(measure, generate(1), pdf).result() for _ in range(REPEATS)]
            seconds, megabytes, passages = min(runs)
            results.append((seconds, megabytes))
            print(f"{page_count:>5} pages: {seconds:5.2f} s, +{megabytes:5.1f} MB, {passages} passages")
    (small_time, small_memory), (large_time, large_memory) = results
    print(
        f"{PAGE_COUNTS[1] // PAGE_COUNTS[0]}× the pages: {large_time / small_time:.1f}× the time, "
        f"{large_memory / small_memory:.1f}× the memory"
    )


if __name__ == "__main__":
    main()
