"""Short ways to do what many tests do."""

from pathlib import Path

import pytest
from sqlalchemy import select

from core.schemas import QueryRequest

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


def shared(path):
    """A file of the public data that may lie beside the checkout."""
    found = ROOT.parent / "shared" / path
    if not found.exists():
        pytest.skip(f"../shared/{path} is not there")
    return found


def add_file(app, filename, content, kb="default"):
    content = content.encode() if isinstance(content, str) else content
    kb_id = app.knowledge_base(kb, create=True).id
    return app.ingester.ingest(app.ingester.receive(kb_id, filename, content)).document


def ask(app, question, session_id=None, kb="default", **fields):
    kb_id = app.knowledge_base(kb).id
    return app.pipeline.ask(
        QueryRequest(knowledge_base_id=kb_id, question=question, session_id=session_id, **fields)
    ).response


def search(app, query, kb="default"):
    return [hit.chunk for hit in app.retriever.search(app.knowledge_base(kb), query).hits]


def rows(app, table):
    with app.database.read() as connection:
        return connection.execute(select(table)).all()


def execute(app, statement):
    with app.database.write() as connection:
        connection.execute(statement)
