"""The checks of a claim against its support. The exact ones come first, as they cost next to nothing."""

import re
from collections.abc import Callable

from core.answering.verify import declining, meaning, names
from core.answering.verify.grounds import Grounds
from core.answering.verify.languages import language_of
from core.answering.verify.quantities import quantities
from core.answering.verify.support import terms
from core.answering.verify.tick_boxes import ignores_an_empty_box
from core.language.labels import MISMATCH_PENALTY, agreement, labels
from core.language.text import CELL_SEPARATOR


def _has_foreign_link_or_code(grounds: Grounds) -> bool:
    claim, passages = grounds.claim, grounds.passages
    return bool(names.foreign_links(claim, passages) or names.foreign_code(claim, passages))


def _has_foreign_quantity(grounds: Grounds) -> bool:
    language = grounds.home.language
    stated = quantities(grounds.claim, grounds.language)
    found = quantities(f"{grounds.titles}\n{grounds.words}", language)
    # What names the subject, as the 3 of "homework 3" does, may stand anywhere in the passage.
    in_passage = labels(grounds.passages)
    naming = {n for name, ns in labels(grounds.claim).items() for n in ns & in_passage.get(name, set())}
    asked = quantities(grounds.question, language_of(grounds.question)).stated
    if stated.stated - found.offered - naming - (asked & quantities(grounds.passages, language).offered):
        return True
    measured = {number for number, _ in found.measures}
    return any(number in measured for number, _ in stated.measures - found.measures)


def _has_another_label(grounds: Grounds) -> bool:
    return agreement(grounds.claim, grounds.words, grounds.titles) <= -MISMATCH_PENALTY


def _is_of_another_row(grounds: Grounds) -> bool:
    """Whether the claim names one row of a table and takes its value from another."""
    home = grounds.home
    if not all(CELL_SEPARATOR in sentence.text for sentence in grounds.support):
        return False
    unexplained = terms(grounds.claim, home.language).difference(
        terms(home.title, home.language), *(sentence.terms for sentence in grounds.support)
    )
    return any(
        unexplained & terms(row.text.partition(CELL_SEPARATOR)[0], home.language)
        for row in home.sentences
        if CELL_SEPARATOR in row.text and row.quantities
    )


def _has_foreign_name(grounds: Grounds) -> bool:
    """The question's own names may come from any of the passages."""
    missing = names.missing_from(grounds.passages, _names(grounds))
    everything = "\n".join(source.text for source in grounds.sources.values())
    return bool(
        names.missing_from(grounds.question, missing)
        or names.missing_from(everything, missing)
        or names.swaps_a_name(grounds.claim, grounds.words, grounds.titles)
    )


def _names(grounds: Grounds) -> list[str]:
    """A first word is a name too if the question has it as one, or asks who."""
    if grounds.translated:
        return names.names_in_translation(grounds.claim, grounds.language, grounds.home.language)
    asks_who = re.search(r"\b(?:who|whom|whose)\b", grounds.question, re.IGNORECASE)
    certain = names.names(grounds.claim) + names.names(grounds.question)
    return [name for name in names.names(grounds.claim, first_words=True) if name in certain or asks_who]


# Each by the fault that it finds.
CHECKS: dict[str, Callable[[Grounds], bool]] = {
    "a link or code is not in the source": _has_foreign_link_or_code,
    "a number or date is not in the supporting words": _has_foreign_quantity,
    "the supporting words are about another numbered thing": _has_another_label,
    "its value is from another row": _is_of_another_row,
    "a name is not in the source": _has_foreign_name,
    "its box is not ticked": ignores_an_empty_box,
    "it says the opposite of the source": meaning.is_contradicted,
    "a changed word reverses the source": meaning.is_reversed_by_an_edit,
    "the supporting words do not bear it out": meaning.is_unfounded,
    "it declines": declining.is_the_models_own_refusal,
}
