"""Questions on lists of names for one thing: "rows = samples = records"."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from random import Random

from kb.study.drafts import WRONG_OPTIONS, Draft, echo, shuffled
from kb.study.statements import Statement

CHAIN = re.compile(r"[^\W\d_][\w -]{2,30}(?: = [^\W\d_][\w -]{2,30}){2,}")


def synonym_drafts(statements: Sequence[Statement]) -> Iterator[Draft]:
    for _, together in groupby(statements, lambda each: each.chunk.id):
        yield from _of_passage(together)


def _of_passage(statements: Iterable[Statement]) -> Iterator[Draft]:
    chains = {
        each: [name.strip() for name in match[0].split(" = ")]
        for each in statements
        if each.is_taught and (match := CHAIN.match(each.text))
    }
    for statement, (first, *names) in chains.items():
        others = [chain for chain in chains.values() if first not in chain]
        if answer := next((name for name in reversed(names) if not echo(name, first)), None):
            options = partial(_options, answer, [[n for n in chain if n not in names] for chain in others])
            question = f"Which is another name for “{first}”?"
            yield Draft(question, answer, statement.chunk, statement.excerpt, first, "synonym", 0.7, options)


def _options(answer: str, others: list[list[str]], chance: Random) -> list[str]:
    """Alike in their endings, since a plural is no other name for "training"."""
    alike = [name for chain in others for name in chain if name[-1] == answer[-1]]
    return shuffled([answer, *shuffled(alike, chance)[:WRONG_OPTIONS]], chance)
