"""How well new versions are told from unrelated files of the same name.

    python -m benchmarks.versions REPOSITORY FOLDER...

Versions are the successive commits of a repository's Markdown files. Unrelated namesakes are the folders'
files that share a name, and their relatives those in one folder whose names differ only by a number.
"""

import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from kb.likeness import MOSTLY_THE_SAME, NEARLY_THE_SAME, family_name, likeness


def versions(repository: str) -> Iterator[tuple[str, str]]:
    def git(*arguments: str) -> str:
        return subprocess.run(["git", "-C", repository, *arguments], capture_output=True, text=True).stdout

    for name in git("ls-files", "*.md").splitlines():
        commits = git("log", "--reverse", "--format=%H", "--", name).split()
        yield from pairwise(git("show", f"{commit}:{name}") for commit in commits)


def neighbours(files: Iterable[Path], key: Callable[[Path], Hashable]) -> Iterator[tuple[str, str]]:
    groups = defaultdict(list)
    for file in files:
        groups[key(file)].append(file.read_text(errors="replace"))
    return (pair for texts in groups.values() for pair in pairwise(texts) if pair[0] != pair[1])


def report(title: str, pairs: Iterable[tuple[str, str]]) -> None:
    scores = [likeness(*pair) for pair in pairs]
    shares = (
        f"{sum(score >= bar for score in scores)} from {bar}"
        for bar in (0.3, MOSTLY_THE_SAME, NEARLY_THE_SAME)
    )
    print(f"{title}: {len(scores)} pairs;", ", ".join(shares))


if __name__ == "__main__":
    found = sorted(file for folder in sys.argv[2:] for file in Path(folder).rglob("*.md"))
    report("Versions", versions(sys.argv[1]))
    report("Namesakes", neighbours(found, lambda file: file.name))
    report("Relatives", neighbours(found, lambda file: (file.parent, family_name(file.name))))
