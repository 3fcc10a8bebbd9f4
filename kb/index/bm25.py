"""BM25 as sparse vectors. These hold the term frequencies; the index supplies the IDF."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from zlib import crc32

from core.language.clauses import Clause, asked_clause, openings
from core.language.keywords import keyword, keywords
from core.language.labels import identifiers, loose_labels

# Raise it whenever a text would get other terms than before; indexes are then rebuilt.
TOKENIZER_VERSION = 4

K1 = 1.2
B = 0.75
# Chunks are bounded, so a constant serves, and a vector never depends on the other documents.
TYPICAL_TERMS = 80


@dataclass(frozen=True, slots=True)
class Sparse:
    indices: list[int]
    values: list[float]


def passage_vector(text: str) -> Sparse:
    counts = Counter(_term_ids(text, openings(text)))
    damping = K1 * (1 - B + B * counts.total() / TYPICAL_TERMS)
    return Sparse(list(counts), [count * (K1 + 1) / (count + damping) for count in counts.values()])


def query_vector(text: str) -> Sparse:
    ids = sorted(set(_term_ids(text, filter(None, [asked_clause(text)]))))
    return Sparse(ids, [1.0] * len(ids))


def _term_ids(text: str, clauses: Iterable[Clause]) -> list[int]:
    terms = keywords(text)
    # "ERR_CONN_42" and "CS101" are also found by their parts, so "CS-101" meets "CS101".
    compounds = [term for term in terms if term.isascii() and not (term.isalpha() or term.isdigit())]
    terms += [
        stem for term in compounds for part in re.findall(r"[a-z]+|\d+", term) if (stem := keyword(part))
    ]
    # "homework 3" is one rare term, while "homework" and "3" are both everywhere.
    terms += [f"{name} {number}" for name, numbers in loose_labels(text).items() for number in numbers]
    # Words end at some dots, which would leave "c5.large" and "m5.large" much alike.
    terms += [name for name in identifiers(text) if "." in name]
    # The clause itself is to be found, rather than the ones that refer to it.
    terms += sorted(f"§{clause.number}" for clause in clauses)
    return [crc32(term.encode()) for term in terms]
