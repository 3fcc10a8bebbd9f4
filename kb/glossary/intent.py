"""What a question wants of the glossary: a meaning, a language, or other words for the same thing."""

import re
from collections.abc import Sequence

from core.language.alphabets import language_by_script
from core.language.lexicon import CLOSINGS, COMMON_WORDS, INTERJECTIONS, THAI_CLOSINGS, THAI_PREAMBLES
from core.language.question_shape import trimmed
from core.language.text import one_line
from kb.glossary.entries import ENGLISH, GlossaryEntry
from kb.glossary.lookup import BEST, Lookup
from kb.glossary.mentions import Mention, has_inner_capital, is_shouted
from kb.glossary.spelling import compact

MAX_REWORDINGS = 2

# What `trimmed` leaves of the courtesies.
_OPENING = re.compile(
    rf"^(?:(?:{INTERJECTIONS}|and|(?:can|could) (?:you|someone)|remind me) |(?:{THAI_PREAMBLES}) ?)+", re.I
)
_CLOSING = re.compile(rf"(?:[\s?？!.,。]|\b(?:{CLOSINGS}|again|exactly)|{THAI_CLOSINGS})$", re.IGNORECASE)
# The first group of each is what is asked about.
_ASKING = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:what(?: is|['’]?s) |give me )?(?:the |a )?(?:meaning|definition|full form) (?:of|for) (.+)",
        r"what (?:is meant|do (?:you|we|they) mean) by (.+)",
        r"what(?: does| do|['’]?s| is)? (.+) (?:means?|stands? for|short for)",
        r"what(?: exactly)?(?: is| are|['’]?s|['’]re) (.+)",
        r"what (.+) (?:is|are)",
        r"(?:define|explain):? (.+)",
        r"(.+) (?:meaning|definition|means what|stands for(?: what)?)",
        r"(.+?) ?(?:คือ|หมายถึง|หมายความว่า|มีความหมายว่า|แปลว่า|ย่อมาจาก(?:คำว่า)?) ?(?:อะไร|อย่างไร|ยังไง|ไร)?",
        r"(?:อะไรคือ|(?:ขอ|อธิบาย)?(?:ความหมาย|คำจำกัดความ|นิยาม)(?:ของ)?|อธิบาย) ?(.+)",
        r"¿?(?:qué es|qué significa|was ist|was bedeutet|qu['’]est-ce que|o que é|apa itu|什么是) ?(.+)",
        r"(.+?) ?(?:とは(?:何|なん)?(?:ですか)?|是什么(?:意思)?|là gì)",
        r"(.+)",
    )
]
_INTRODUCTION = re.compile(
    r"^(?:(?:an?|the) )?(?:(?:term|word|acronym|abbreviation) |คำว่า ?)?", re.IGNORECASE
)
_BETWEEN_SUBJECTS = re.compile(r",? and |, | ?และ ?", re.IGNORECASE)
_QUOTES = "\"'“”‘’`*"


def defined_by(lookup: Lookup, question: str) -> list[GlossaryEntry]:
    """The entries whose meaning is all that the question asks for."""
    bare = _OPENING.sub("", trimmed(one_line(question)))
    # A term may itself end like a polite question, so each shorter form is tried in turn.
    while bare:
        for pattern in _ASKING:
            if (asked := pattern.fullmatch(bare)) and (found := _subjects(lookup, asked[1], question)):
                return found[:BEST]
        if not (closing := _CLOSING.search(bare)):
            break
        bare = bare[: closing.start()].rstrip(" ?？!.,。")
    return []


def _subjects(lookup: Lookup, subject: str, question: str) -> list[GlossaryEntry]:
    if entries := _subject(lookup, subject, question):
        return entries
    parts = _BETWEEN_SUBJECTS.split(subject)
    each = [_subject(lookup, part, question) for part in parts] if 1 < len(parts) <= BEST else []
    return list(dict.fromkeys(entry for entries in each for entry in entries)) if all(each) else []


def _subject(lookup: Lookup, subject: str, question: str) -> list[GlossaryEntry]:
    for typed in dict.fromkeys((subject, _INTRODUCTION.sub("", subject))):
        name = typed.strip(_QUOTES + " ?？!.,")
        is_marked = typed.strip()[:1] in _QUOTES or (has_inner_capital(name) and not is_shouted(question))
        # "What is it?" follows up on something. "What is IT?" does not.
        if not is_marked and {name.lower(), name.lower().removesuffix("s")} & COMMON_WORDS:
            continue
        if forms := lookup.names.in_sentence(name):
            return lookup.meanings(forms)
    return []


def language_wanted(question: str, mentions: Sequence[Mention]) -> str:
    """By its script, else by the name that it uses for a term."""
    if language := language_by_script(question):
        return language
    for mention in mentions:
        used = {
            language
            for form in mention.forms
            for language, text in form.entry.names
            if form.kind == "name" and text == form.text
        }
        if used and ENGLISH not in used and (language := max(used)):
            return language.partition("-")[0]
    return ENGLISH


def rewordings(lookup: Lookup, question: str, mentions: Sequence[Mention]) -> tuple[str, ...]:
    """The first has each name in its likeliest other form; the second, in the next one."""
    used = {compact(form.text) for mention in mentions for form in mention.forms}
    choices = [(mention, _other_forms(lookup, mention, used)) for mention in mentions]
    reworded = []
    for choice in range(MAX_REWORDINGS):
        text = question
        for mention, others in reversed(choices):
            if others:
                other = others[min(choice, len(others) - 1)]
                text = _joined(_joined(text[: mention.start], other), text[mention.end :])
        reworded.append(text)
    return tuple(text for text in dict.fromkeys(reworded) if text != question)


def _other_forms(lookup: Lookup, mention: Mention, used: set[str]) -> list[str]:
    named = [form.entry for form in mention.forms]
    entries = named + [term for entry in named for term in lookup.terms_for(entry)]
    forms = [
        *(entry.name().replace("_", " ") for entry in entries),
        *(acronym for entry in entries for acronym in entry.acronyms),
        *(text for entry in entries for _, text in entry.names),
    ]
    distinct = {compact(form): form for form in reversed(forms)}
    return [distinct[spelling] for spelling in dict.fromkeys(map(compact, forms)) if spelling not in used]


def _joined(left: str, right: str) -> str:
    """An English name that replaces a Thai one needs the spaces that Thai does without."""
    touching = left[-1:] + right[:1]
    needs_space = len(touching) == 2 and all(
        char.isalnum() or "\u0e00" <= char <= "\u0e7f" for char in touching
    )
    return f"{left} {right}" if needs_space else left + right
