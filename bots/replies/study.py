"""The messages of a quiz, of a search, of a thread's summary and of the weekly digest."""

from string import ascii_uppercase
from zlib import crc32

from bots.replies.buttons import Button
from bots.replies.excerpts import excerpt_line
from bots.replies.gaps import QUESTION_CHARS, withheld_news
from bots.replies.paragraphs import Paragraph, TextRun, bold, item, line, note, web_address
from bots.replies.sources import heading
from core.language.text import counted, one_line, shorten
from core.schemas import Citation
from core.study import (
    Choices,
    Digest,
    FileSummary,
    Findings,
    QuizOpening,
    QuizQuestion,
    QuizScores,
    Study,
    ThreadSummary,
)

EXCERPT_CHARS = 200
NAME_CHARS = 40
UNUSED_SHOWN = 8


def study_paragraphs(study: Study) -> list[Paragraph]:
    match study:
        case QuizOpening():
            return _opening(study)
        case QuizQuestion():
            options = [
                line(bold(f"{letter(n)}."), f" {text}", attached=True) for n, text in enumerate(study.options)
            ]
            return [line(bold(f"{study.number} of {study.count}."), f" {study.question}"), *options]
        case QuizScores():
            return _scores(study)
        case Findings():
            return [
                paragraph
                for n, each in enumerate(study.sections, 1)
                for paragraph in quoted_source(f"[{n}] ", each)
            ]
        case ThreadSummary():
            points = [
                item(TextRun(p.author, bold=True, url=web_address(p.url)), f": {p.text}")
                for p in study.points
            ]
            return [line(bold("This thread, in its own words")), *points]
        case FileSummary():
            said = [item(bold(place), f": {text}") if place else item(text) for place, text in study.points]
            return [line(bold("What you attached, in its own words")), *said]
        case Digest():
            return _digest(study)
        case Choices():
            return []


def study_buttons(study: Study) -> list[Button]:
    match study:
        case QuizOpening():
            return [Button("End the quiz", f"finish:{study.quiz_id}")]
        case QuizQuestion():
            return [
                Button(letter(n), f"pick:{study.quiz_id}:{study.number}:{n}")
                for n in range(len(study.options))
            ]
        case QuizScores():
            return [
                opening_button(f"Source of {each.number}", each.citation, number=each.number)
                for each in study.to_reread
            ] + [Button("Review my cards", "card", row=1)] * bool(study.people)
        case Findings():
            return [opening_button(f"Open {n}", section) for n, section in enumerate(study.sections, 1)]
        case Choices():
            return [Button(label, action, row=n // 5) for n, (label, action) in enumerate(study.choices)]
    return []


def letter(position: int) -> str:
    return ascii_uppercase[position]


def quoted_source(mark: str, citation: Citation, most_chars: int = EXCERPT_CHARS) -> list[Paragraph]:
    return [heading(mark, citation), note(f"“{excerpt_line(citation, most_chars)}”", attached=True)]


def opening_button(label: str, citation: Citation, row: int = 0, number: int = 1) -> Button:
    """The number keeps two buttons for one passage apart, as Discord demands."""
    return Button(label, f"open:{citation.chunk_id}_{mark_of(citation.excerpt)}:{number}", row=row)


def mark_of(excerpt: str) -> str:
    """Short enough for a button, and enough to find the excerpt again in its passage."""
    return f"{len(excerpt)}_{crc32(excerpt.encode())}"


def marked(content: str, mark: str) -> str | None:
    length = mark.partition("_")[0]
    if not (length.isdecimal() and len(length) < 4):
        return None
    parts = (content[start : start + int(length)] for start in range(len(content)))
    return next((part for part in parts if mark_of(part) == mark), None)


def _opening(quiz: QuizOpening) -> list[Paragraph]:
    title = f"Quiz on {quiz.topic}" if quiz.topic else "Quiz"
    fewer = ", which is all that the material gives" * (quiz.count < quiz.wanted)
    return [
        line(bold(shorten(title, QUESTION_CHARS)), f": {counted(quiz.count, 'question')}{fewer}."),
        note(
            "Press a letter to answer. You have one try, and only you see the result."
            f" The scores come when the quiz is ended, or after {quiz.minutes} minutes without an answer."
            " Until then, mention me if you have a question."
        ),
    ]


def _scores(scores: QuizScores) -> list[Paragraph]:
    if not scores.people:
        return [line("The quiz has ended, and nobody answered. Its buttons still show the right answers.")]
    people = "1 person" if scores.people == 1 else f"{scores.people:,} people"
    share = "" if scores.middle is None else f", and the middle score was {scores.middle} of {scores.count}"
    if scores.answered:
        percent = f"{scores.right / scores.answered:.0%}"
        share = f", and {scores.right:,} of {scores.answered:,} answers were right ({percent})"
    shown = [line(bold("The quiz has ended."), f" {people} took part{share}.")]
    if scores.honours:
        named = (f"{shorten(name, NAME_CHARS)} ({score} of {scores.count})" for name, score in scores.honours)
        shown.append(line(f"Well done, {', '.join(named)}."))
    if scores.to_reread:
        shown.append(line(bold("Worth rereading")))
        for each in scores.to_reread:
            mark = (
                f"Question {each.number}{f' ({each.right} of {each.answered} right)' * bool(each.answered)}: "
            )
            shown.append(heading(mark, each.citation, attached=True))
        shown.append(note("What you missed is in your flashcards: /cards"))
    return shown


def _digest(digest: Digest) -> list[Paragraph]:
    def brief(question: str, count: int) -> Paragraph:
        return item(f"{shorten(one_line(question), QUESTION_CHARS)} ({counted(count, 'time')})")

    here = TextRun(digest.channel_id, names="channel")
    totals = f": {digest.answered:,} answered and {digest.unknown:,} unknown since {digest.since:%Y-%m-%d}."
    shown = [line("The week of ", bold(digest.kb_name), totals)]
    if digest.gaps:
        shown += [line(bold("Gaps")), *(brief(gap.question, gap.asked_count) for gap in digest.gaps)]
    if digest.withheld_count:
        shown.append(note(withheld_news(digest.withheld_count)))
    if digest.top_questions:
        shown += [line(bold("Most asked")), *(brief(*each) for each in digest.top_questions)]
    if digest.unused:
        more = len(digest.unused) - UNUSED_SHOWN
        names = ", ".join(name[-NAME_CHARS:] for name in digest.unused[:UNUSED_SHOWN])
        shown.append(line(bold("Not cited for 30 days: "), names, f" and {more:,} more" * (more > 0)))
    if digest.offer_count:
        shown.append(line(f"Helpers have offered {counted(digest.offer_count, 'answer')}; see /kb answers."))
    return [*shown, line("In ", here, ", /kb gaps deals with the gaps, and /kb weekly digest off ends this.")]
