"""Step one: working out what a question asks, once."""

from collections.abc import Sequence
from dataclasses import replace

from core.answering.inquiry import Inquiry
from core.answering.understand import followups
from core.answering.understand.files import FileNames, Named
from core.answering.understand.query import Intent, Query
from core.answering.understand.reworking import asks_to_rework, without_reworkings
from core.language import question_shape as shape
from core.language.keywords import keywords
from core.language.tracebacks import is_error, without_frames
from core.store.conversations import Turn


def understand(inquiry: Inquiry, files: FileNames) -> Query:
    typed = without_frames(inquiry.question)
    named = files.named_in(typed)
    if not keywords(shape.subject_of(named.rest)):
        named = named._replace(rest=typed)
    history = [] if shape.is_courtesy(typed) else followups.on_subject(without_reworkings(inquiry.history))
    selected = without_frames(inquiry.selected_text or "")
    query = _query(named, selected, history)
    if inquiry.history and not selected and asks_to_rework(typed):
        return replace(query, intent="rework")

    parts = []
    if not selected and len(questions := shape.split_question(named.rest)) > 1:
        for question in questions:
            parts.append(
                _query(
                    files.named_in(question) if named.absent else named._replace(rest=question), "", history
                )
            )
            # A later part may lean on this one: "…and how much is it worth?"
            history = [*history, Turn(question, None, None)]
    rewordings = tuple(map(shape.trimmed, inquiry.glossary.rewordings))
    return replace(query, rewordings=rewordings, parts=tuple(parts))


def _query(named: Named, selected: str, history: Sequence[Turn]) -> Query:
    text = shape.trimmed(named.rest)
    is_fragment = followups.is_fragment(text) or followups.continues_a_refusal(text, history)
    filled_in = followups.standing_alone(named.rest, selected, history)
    # A question about "it" is no paraphrase of anything until it is known what that is.
    standalone = [filled_in, None if filled_in and is_fragment else named.rest]
    rewrites = [] if selected else followups.rewrites(text, history)
    asked = rewrites[0] if rewrites else text
    return Query(
        text,
        _intent(asked),
        shape.asks_when(asked),
        documents=named.documents,
        absent_file=named.absent,
        selection=_with_selection(text, selected),
        rewrites=tuple(rewrites),
        topic=() if selected else followups.topic(text, history),
        new_words=frozenset() if is_fragment else followups.new_words(text, history),
        is_fragment=is_fragment,
        standalone=tuple(filter(None, standalone)),
    )


def _with_selection(text: str, selected: str) -> str | None:
    """An error is searched for as it stands, whatever is asked of it."""
    if is_error(selected):
        return f"{selected}\n{text}"
    return followups.with_selection(text, selected) if selected else None


def _intent(text: str) -> Intent:
    return (
        "several"
        if shape.asks_for_several(text) or shape.asks_for_a_summary(text)
        else "fact"
        if shape.asks_for_a_fact(text)
        else "other"
    )
