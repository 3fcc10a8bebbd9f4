"""Telling what has to be handed in or sat from what merely takes place."""

import re

DUE = re.compile(
    r"\b(?:due(?! to\b| diligence)|deadlines?|closes|submit by|hand[- ]in|last day (?:to|for)"
    r"|(?:submit|turn in) your"
    r"|should be completed|abgabe\w*|frist|date limite|fecha (?:límite|de entrega)|hạn nộp)\b|กำหนดส่ง",
    re.IGNORECASE,
)
# "Test" and "project" are also topics of lectures, so they count only with a number or at the end.
_ASSESSED = re.compile(
    r"(?:[\w-]+:? ){0,3}(?:(?:exam(?:ination)?|quiz|mid-?term|homework|assignment|problem set)\b"
    r"|(?:hw|pset|test|project|essay|paper|report|submission) ?#?\d)"
    r"|(?:(?:final|team|group|term|class|unit|lab) )?(?:test|project|essay|paper|report|final)$",
    re.IGNORECASE,
)
_ABOUT_IT = re.compile(
    r"\b(?:review|revision|prep\w*|practice|help|solutions?|results?|returned|feedback|discussion|q&a|no"
    r"|opens?|out|released?|assigned|posted|available|starts?|kick-?off|office hours?|workshop"
    r"|study|night)\b",
    re.IGNORECASE,
)


def is_deadline(name: str) -> bool:
    """Exams and quizzes count: nobody who asks what is due wants to miss one."""
    return bool(DUE.search(name) or (_ASSESSED.match(name) and not _ABOUT_IT.search(name)))
