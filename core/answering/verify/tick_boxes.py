"""Whether a claim states what stands beside an empty box. The entailment model can't see the box."""

import re

from core.answering.verify.grounds import Grounds
from core.language.keywords import fold, keywords
from core.language.lexicon import NEGATIONS, UNDONE_WORDS

_OPTION = re.compile(r"([☐☑☒]) ?([^☐☑☒|\n]*)")


def ignores_an_empty_box(grounds: Grounds) -> bool:
    denial = f"{NEGATIONS.get(grounds.language, NEGATIONS['en'])}|{UNDONE_WORDS}"
    claim, said = fold(grounds.claim), set(keywords(grounds.claim))
    options = [(box == "☐", fold(label).strip(" .,;")) for box, label in _OPTION.findall(grounds.words)]
    ticked = {stem for is_empty, label in options if not is_empty for stem in keywords(label)}
    for is_empty, label in options:
        own = set(keywords(label)) - ticked
        is_meant = label in ("yes", "no") or len(own & said) > len(own) / 2 or (bool(own) and not ticked)
        if is_empty and is_meant and bool(re.search(denial, claim)) == bool(re.search(denial, label)):
            return True
    return False
