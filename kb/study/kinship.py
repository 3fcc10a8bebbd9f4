"""Whether one term would be right wherever another is."""

import re

from core.language.keywords import keywords
from kb.study.statements import stems
from kb.study.synonyms import CHAIN
from kb.study.terms import Term

_SAME = (
    r" \((?:or )?|,? (?:is |are )?(?:also|sometimes|often) (?:called|known as|referred to as) "
    r"|,? (?:aka|a\.k\.a\.|i\.e\.,?|stands for|is short for|is the same as|is another name for) "
)
# These also join two things that differ, as the material shows when it defines each.
_EITHER = ",? or |/| = "
_KIND_OF = r" (?:is|are) (?:an? )?(?:\w+ ){0,3}|,? (?:such as|like|including) "


def may_be_one(first: Term, second: Term) -> bool:
    """Whether they may be two names for one thing, or one a kind of the other."""
    ours, theirs = stems(first.name), stems(second.name)
    if ours <= theirs or theirs <= ours:
        return True
    if spells_out(first.name, second.name) or spells_out(second.name, first.name):
        return True
    # "Test set" and "testing data".
    if first.key[1:] and second.key[1:] and keywords(first.name)[:-1] == keywords(second.name)[:-1]:
        return True
    in_a_chain = any(CHAIN.match(each.text) for each in set(first.mentions) & set(second.mentions))
    joints = [_SAME, _KIND_OF] if first.is_defined and second.is_defined else [_SAME, _KIND_OF, _EITHER]
    return in_a_chain or _are_joined(first, second, f'"?(?:{"|".join(joints)})(?:the |an? )?"?')


def are_paired(first: Term, second: Term) -> bool:
    """Whether the material says something of both at once."""
    return _are_joined(first, second, ",? (?:and )?")


def may_be_part(first: Term, second: Term) -> bool:
    """A sentence that has both, and not side by side, mostly puts one under the other."""
    together = set(first.mentions) & set(second.mentions)
    return bool(together) and not _are_joined(
        first, second, r"(?:,? (?:and |or |and/or |vs\.? )?|/)(?:the |an? )?"
    )


def spells_out(text: str, acronym: str) -> bool:
    if not (acronym.isupper() and acronym.isalpha()):
        return False
    words = re.findall(r"[^\W\d_]+", text)
    long_words = [word for word in words if len(word) > 3]
    return any(acronym in "".join(word[0] for word in each).upper() for each in (words, long_words))


def _are_joined(first: Term, second: Term, joint: str) -> bool:
    for statement in set(first.mentions) & set(second.mentions):
        one, other = (re.escape(term.forms[term.mentions.index(statement)]) for term in (first, second))
        if re.search(f"{one}{joint}{other}|{other}{joint}{one}", statement.text):
            return True
    return False
