"""What a sync tells the person who asked for it."""

from dataclasses import dataclass

from core.language.text import counted


@dataclass(frozen=True, slots=True)
class SyncReport:
    location: str  # without credentials
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    failures: tuple[str, ...] = ()  # of single documents or parts, each with its name and cause
    warnings: tuple[str, ...] = ()
    error: str | None = None  # of the source as a whole
    retry_after: float | None = None  # seconds; set only if that error may pass

    @property
    def ok(self) -> bool:
        return not self.error and not self.failures

    @property
    def summary(self) -> str:
        if self.error:
            return f"{self.location}: {self.error}"
        counts = {
            "added": self.added,
            "updated": self.updated,
            "unchanged": self.unchanged,
            "removed": self.removed,
        }
        parts = [f"{count:,} {outcome}" for outcome, count in counts.items() if count]
        if self.failures:
            parts.append(counted(len(self.failures), "failure"))
        return f"{self.location}: {', '.join(parts) or 'nothing was read'}."
