"""What a reader left out because a person who opens the file doesn't see it, or sees it withdrawn."""

from collections import Counter
from dataclasses import dataclass, field

from core.language.text import counted


@dataclass
class Omissions:
    """Only counts are kept: the report is shown to people who were not meant to read the words."""

    counts: Counter[str] = field(default_factory=Counter)

    def add(self, noun: str, count: int = 1) -> None:
        """The noun is singular and takes an s, as in "struck-out passage" or "hidden column"."""
        self.counts[noun] += count

    def warnings(self) -> tuple[str, ...]:
        listed = ", ".join(counted(count, noun) for noun, count in self.counts.items() if count)
        return (f"Left out: {listed}.",) if listed else ()
