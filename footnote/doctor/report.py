"""The doctor's lines, one for each check."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import click

from core.errors import FootnoteError, UnavailableError

Verdict = Literal["ok", "note", "skip", "FAIL"]

_COLOURS = {"ok": "green", "note": "yellow", "skip": "yellow", "FAIL": "red"}


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    run: Callable[[], str]
    optional: bool = False  # the bot works without it


class Checkup:
    def __init__(self) -> None:
        self.is_healthy = True
        self._faults: set[str] = set()

    def run(self, check: Check, *, once: bool = False) -> FootnoteError | None:
        """`once` leaves out a fault that has been told: one bad token fails every check that uses it."""
        try:
            self.say("ok", check.name, check.run())
        except FootnoteError as error:
            if not (once and str(error) in self._faults):
                self.say("note" if check.optional else "FAIL", check.name, in_full(error))
            self._faults.add(str(error))
            return error
        return None

    def say(self, verdict: Verdict, name: str, detail: str) -> None:
        self.is_healthy &= verdict != "FAIL"
        click.echo(f"{click.style(f'{verdict:<4}', fg=_COLOURS[verdict])} {name}: {detail}")


def in_full(error: FootnoteError) -> str:
    """With what only the operator is told."""
    words = str(error)
    if isinstance(error, UnavailableError) and error.retry_after:
        words += f" Try again when the rate limit ends, in {math.ceil(error.retry_after)} s."
    return " ".join([words, *(f"({note})" for note in getattr(error, "__notes__", ()))])
