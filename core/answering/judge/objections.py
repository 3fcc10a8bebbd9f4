"""Reasons not to quote a passage, however well the models score it."""

from itertools import pairwise

from core.answering.judge.reading import CloseReading
from core.answering.judge.signals import missing_names
from core.answering.retrieve import Finding
from core.language.keywords import keyword, keywords
from core.language.lexicon import ARTICLES
from core.language.question_shape import asks_for_a_summary, compounds
from core.language.text import words
from core.models.pool import ModelPool


def objects(models: ModelPool, finding: Finding, reading: CloseReading) -> bool:
    return (
        is_of_another_name(models, finding, reading)
        or is_of_another_kind(finding, reading)
        or is_no_summary(finding)
    )


def is_of_another_name(models: ModelPool, finding: Finding, reading: CloseReading) -> bool:
    """Whether "in Quebec" is asked about, no passage has that, and the sentence says "in Ontario"."""
    if not (missing := missing_names(models, finding)):
        return False
    asked = words(finding.query)
    leads = {before.lower() for before, word in pairwise(asked) if keyword(word) in missing} - {*ARTICLES}
    own = set(keywords(finding.query))
    return any(
        before.lower() in leads and word.istitle() and keyword(word) not in own
        for before, word in pairwise(words(reading.anchor.text))
    )


def is_of_another_kind(finding: Finding, reading: CloseReading) -> bool:
    """Whether "the final project" is asked about, and the passage speaks of the Midterm Project."""
    if reading.answer or not (asked := compounds(finding.query)):
        return False
    written = words(finding.chunk.titled_content)
    stems = [keyword(word) for word in written]
    elsewhere = {stem for hit in finding.hits[1:] for stem in keywords(hit.chunk.titled_content)}
    for kind, thing in asked:
        before = [n - 1 for n in range(1, len(stems)) if stems[n] == thing]
        if kind in stems or thing not in keywords(reading.anchor.text) or not before:
            continue
        # "Tech" may be short for "Technology".
        others = [stem for n in before if (stem := stems[n]) and stem.isalpha() and not stem.startswith(kind)]
        is_named = all(written[n].istitle() and written[n + 1].istitle() for n in before)
        if len(others) == len(before) and (kind in elsewhere or is_named):
            return True
    return False


def is_no_summary(finding: Finding) -> bool:
    """One section sums a subject up only if it is the section on that subject."""
    if not asks_for_a_summary(finding.query):
        return False
    heading = finding.chunk.passage.section_heading or ""
    return set(keywords(heading)).isdisjoint(keywords(finding.query))
