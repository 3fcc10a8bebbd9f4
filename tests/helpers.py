"""Short ways to do what many tests do."""

from pathlib import Path
from uuid import uuid4

from sqlalchemy import select

from core import clock
from core.passages import Hit
from core.schemas import UNKNOWN_ANSWER, QueryRequest, QueryResponse
from core.store import chunks, conversations, documents, knowledge_bases

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
PRODUCT_VARIABLES = (
    "FOOTNOTE_",
    "SLACK_",
    "DISCORD_",
    "OPENAI_",
    "QDRANT_",
    "DATABASE_URL",
    "REDIS_URL",
    "PORT",
)


def add_file(app, filename, content, kb="default"):
    content = content.encode() if isinstance(content, str) else content
    kb_id = app.knowledge_base(kb, create=True).id
    return app.ingester.ingest(app.ingester.receive(kb_id, filename, content)).document


def ask(app, question, session_id=None, kb="default", **fields):
    kb_id = app.knowledge_base(kb).id
    return app.pipeline.ask(
        QueryRequest(knowledge_base_id=kb_id, question=question, session_id=session_id, **fields)
    ).response


def unknown_with(app, question, *starts, confidence=0.8, asker=None, kb=None):
    """Store an unknown reply that suggests the passages with these words, whatever the models would say."""
    kb = kb or app.knowledge_base("default")
    with app.database.write() as connection:
        stored = [c for each in documents.list_in(connection, kb.id) for c in chunks.of(connection, each.id)]
        suggestions = [
            next(
                Hit(c, 0).citation(text[text.index(start) :])
                for c in stored
                if start in (text := c.passage.content)
            )
            for start in starts
        ]
        response = QueryResponse(
            status="unknown",
            answer=UNKNOWN_ANSWER,
            suggestions=suggestions,
            confidence_score=confidence,
            interaction_id=uuid4(),
            conversation_id=conversations.advance(connection, kb.id, str(uuid4()), app.settings.limits),
        )
        revision = knowledge_bases.get(connection, kb.id).revision
        asked = conversations.Asked(
            kb.id, question, None, asker or conversations.Asker(), clock.now(), revision
        )
        conversations.record(connection, asked, response)
    return response


def search(app, query, kb="default"):
    return [hit.chunk for hit in app.retriever.search(app.knowledge_base(kb), query).hits]


def rows(app, table):
    with app.database.read() as connection:
        return connection.execute(select(table)).all()


def execute(app, statement):
    with app.database.write() as connection:
        connection.execute(statement)
