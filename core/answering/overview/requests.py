"""Telling a request for a summary, or for what there is to read, from a question. It needs no model."""

import re
from dataclasses import dataclass, replace

from core.language import lexicon
from core.language.keywords import fold
from core.language.lexicon import AUXILIARIES, COURSE_NOUNS, DOCUMENT_NOUNS, QUESTION_WORDS, THREAD_NOUNS
from core.language.question_shape import trimmed
from core.language.spelling import slips
from core.language.text import one_line

# A longer message is a question of its own, or a text that was pasted.
LONGEST_CHARS = 250

_MENDED = {slip: word for word in lexicon.OFTEN_MISTYPED for slip in slips(word)}
_MENDED |= {"sumarise": "summarise", "sumerize": "summarise", "sumerise": "summarise", "sumery": "summary"}
_MENDED |= {word: word for word in ("summarised", "summarized", "summarises", "summarizes", "summaries")}
_LEAD = re.compile(rf"^(?:(?:{lexicon.REQUEST_LEADS}),? |(?:{lexicon.THAI_PREAMBLES}|ขอ|รบกวน) ?)+")
_TAIL = re.compile(rf"(?:,? (?:{lexicon.REQUEST_TAILS})| ?(?:{lexicon.THAI_CLOSINGS}|ให้|ได้ไหม|สั้น ?ๆ))$")
_NOUN = rf"(?:(?:{lexicon.SUMMARY_SIZES}) )*(?:{lexicon.SUMMARY_NOUNS})"
_OF = "(?:of|on|for|from|in|about)"
_EXPLICIT = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?:(?:{lexicon.SUMMARY_VERBS}) )?(?:what (?:is|are|were) )?{_NOUN}(?: {_OF} |: ?)(?P<subject>.+)",
        rf"(?:{lexicon.SUMMARY_VERBS})(?:(?: for (?:me|us))?:? (?P<subject>.+))?",
        r"sum (?P<subject>.+) up",
        rf"{_NOUN}(?P<subject>)",
        rf"สรุป(?!ว่า|แล้ว) ?(?:ใจความ|ประเด็น|สาระ)?(?:สำคัญ)?(?:ของ)? ?"
        rf"(?P<subject>(?!.*(?:{lexicon.THAI_QUESTION_WORDS})).*)",
    )
)
_IMPLIED = tuple(
    re.compile(pattern)
    for pattern in (
        r"what (?:is|was|are|were) (?P<subject>.+?)(?: all)? about",
        rf"(?P<subject>.+?)[,:]? (?:{_NOUN}|in a nutshell)",
        rf"{_NOUN} (?P<subject>.+)",
        r"(?P<subject>.+?) ?(?:เกี่ยวกับ|พูดถึง)(?:เรื่อง)?อะไร(?:บ้าง)?",
    )
)
_COVERING = tuple(
    re.compile(pattern)
    for pattern in (
        r"what (?:topics )?(?:does|did|do) (?P<subject>.+) (?:cover|talk about|go over)",
        r"what (?:topics )?(?:is|was|are|were) (?:covered |taught |discussed )?in (?P<subject>.+)",
        r"what did (?:we|i) (?:cover|learn|do|miss|go over) in (?P<subject>.+)",
    )
)
# "Summary of the reading: when is it due?" asks about a summary.
_ASKS = re.compile(rf"[,:;?.-] (?:{QUESTION_WORDS}|{AUXILIARIES})\b|\bdue(?: when| date)?$")
_POINTS_BACK = re.compile(
    r"(?:it|that|this|them|all (?:of )?(?:it|that|this)|it all|(?:the )?above|นี้|นั้น|อันนี้|อันนั้น"
    r"|(?:th(?:e|is|at)) (?:whole )?(?:one|thing|section|(?P<file>document|doc|file|pdf|page|source"
    r"|lecture)))?"
)
_HOW_IT_WORKS = re.compile(r"^how (.+) works?$")
# "The discussion" may be a paper's section.
_THREAD = re.compile(
    r"(?!(?:the )?discussion$)"
    rf"(?:(?:this|the|our|that) )?(?:whole |entire )?(?:{THREAD_NOUNS})(?: here| above|นี้)?"
    r"|(?:the |these )?(?:messages|replies|posts)(?: above| here)?"
    rf"|what (?:was|has been|we(?:'ve| have)?) (?:said|discussed|decided)(?: here| above"
    rf"| in this (?:{THREAD_NOUNS}))?"
)
_CATCHING_UP = re.compile(rf"catch (?:me|us) up(?: on (?:this|the) (?:{THREAD_NOUNS}))?")
_YOU = "(?:you|u)"
_HERE = r"(?: here| in (?:here|(?:the|this|your) (?:knowledge base|kb)))?"
_DOCUMENTS = re.compile(
    rf"(?:what|which) (?:{DOCUMENT_NOUNS}) (?:(?:do|can) {_YOU} (?:have(?: access to)?"
    rf"|know(?: about)?|see|search|use"
    rf"|read)|have {_YOU} (?:got|read|indexed)|{_YOU} (?:have|got)|can i ask (?:{_YOU} )?about"
    rf"|(?:are|have been|were)(?: there| available| uploaded| loaded| indexed| added)?){_HERE}"
    rf"|(?:a list of )?(?:all )?(?:of )?(?:the |your )?(?:available )?(?:documents|docs"
    rf"|files)(?: {_YOU} have)?{_HERE}"
    rf"|what is in (?:the|this|your) (?:knowledge base|kb)|what can i ask (?:{_YOU} about|{_YOU}|about)"
    r"|(?:คุณ)?มี(?:เอกสาร|ไฟล์)อะไร(?:อยู่)?บ้าง"
)
_THE_COURSE = re.compile(
    rf"(?:(?:the|this|our|my) )?(?:whole |entire )?(?:{COURSE_NOUNS})|everything|(?:วิชา|คอร์ส)นี้"
)
_COURSE = re.compile(
    rf"what (?:topics )?(?:will|do) (?:we|i) (?:learn|cover|study) in (?:the|this) (?:{COURSE_NOUNS})"
    rf"|what (?:topics )?will (?:the|this) (?:{COURSE_NOUNS}) cover|what topics are covered"
    r"|(?:วิชา|คอร์ส)นี้(?:เรียน|สอน)(?:เรื่อง)?อะไร(?:บ้าง)?"
)


@dataclass(frozen=True, slots=True)
class SummaryRequest:
    subject: str  # empty for "it"
    # "What is X about?" is a request only if X is a document, and "what does X cover?" if it is a lecture.
    is_explicit: bool = True
    asks_what_is_covered: bool = False
    names_a_file: bool = False  # "that document", and not only "it"


def summary_request(text: str) -> SummaryRequest | None:
    asked = bare(text)
    for patterns in (_EXPLICIT, _IMPLIED, _COVERING):
        for pattern in patterns:
            if (match := pattern.fullmatch(asked)) and not _ASKS.search(subject := match["subject"] or ""):
                request = SummaryRequest(
                    _HOW_IT_WORKS.sub(r"\1", subject).strip("\"'“”` "),
                    patterns is _EXPLICIT,
                    patterns is _COVERING,
                )
                if back := _POINTS_BACK.fullmatch(subject):
                    return replace(request, subject="", names_a_file=bool(back["file"]))
                return request
    return None


def asks_for_thread_summary(text: str) -> bool:
    request = summary_request(text)
    return bool(_THREAD.fullmatch(request.subject) if request else _CATCHING_UP.fullmatch(bare(text)))


def asks_for_documents(text: str) -> bool:
    return bool(_DOCUMENTS.fullmatch(bare(text)))


def asks_about_the_course(text: str) -> bool:
    request = summary_request(text)
    return bool(_COURSE.fullmatch(bare(text)) or (request and _THE_COURSE.fullmatch(request.subject)))


def bare(text: str) -> str:
    """In lower case, without courtesies, and with "sumarize" mended."""
    if len(text) > LONGEST_CHARS:
        return ""
    asked = re.sub("[a-z]+", lambda word: _MENDED.get(word[0], word[0]), fold(trimmed(one_line(text))))
    # Folding parts Thai's ำ in two.
    asked = _LEAD.sub("", asked.replace("\u0e4d\u0e32", "ำ"))
    while (shorter := _TAIL.sub("", asked.rstrip("?!. 🙏"))) != asked:
        asked = shorter
    return asked
