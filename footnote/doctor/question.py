"""Asking the chat model a real question, about a passage that is never stored."""

from contextlib import closing
from time import monotonic
from uuid import uuid4

from core import clock
from core.answering.compose.writing import Writer
from core.answering.inquiry import Inquiry
from core.breaker import Breaker
from core.errors import FootnoteError
from core.health.circuits import REST
from core.language.text import one_line, shorten
from core.models.chat import ChatModel
from core.passages import Chunk, Hit, Passage
from core.store.knowledge_bases import OPERATOR, StoredKb
from footnote.wiring import App

# Invented, so that no model can answer from memory.
PASSAGE = (
    "The Heron Room is on the third floor of the east building. The Heron Room seats 14 people.\n"
    "Bookings are made at the front desk, at least two days ahead."
)
QUESTION = "How many people does the Heron Room seat?"
SHOWN_CHARS = 120

_ADVICE = (
    "Answers would be quoted or refused; if this happens again, set FOOTNOTE_CHAT_MODEL to a larger model."
)


def ask_chat_model(app: App) -> str:
    settings = app.settings
    kb = StoredKb(
        id=uuid4(),
        owner=OPERATOR,
        name="check",
        description=None,
        revision=0,
        embedding_model=settings.embedding_model,
        reranker_model=settings.reranker_model,
        language="english",
        refusal="normal",
        created_at=clock.now(),
    )
    hit = Hit(Chunk(uuid4(), "rooms.md", None, Passage(PASSAGE, "rooms", ("Meeting rooms",), None, 0)), 0)
    started = monotonic()
    # With a circuit of its own, which the running bot's neither blocks nor hears of.
    with closing(ChatModel(settings.openai, Breaker("openai", REST))) as chat:
        writing = Writer(chat, app.models, app.database).write(Inquiry(kb, QUESTION), QUESTION, [hit])
    seconds = monotonic() - started
    if not app.models.entailment():
        raise FootnoteError(
            "The chat model replied, but the model that checks it is missing; run `footnote models`."
        )
    if not writing.answer:
        why = "; ".join(dict.fromkeys(writing.faults)) or "it gave no answer that cites the passage"
        raise FootnoteError(f"The model's reply did not pass the checks: {why}. {_ADVICE}")
    dropped = f", apart from {len(writing.faults)} of its claims" if writing.faults else ""
    answer = shorten(one_line(writing.answer.text), SHOWN_CHARS)
    return f"“{answer}” passed the checks{dropped}, in {seconds:.1f} s"
