"""The limits that the OpenAPI document can't take from the types, since code shared with chat keeps them."""

from copy import deepcopy
from typing import Any

from bots.web.asking import ID_CHARS
from core.human_answers import ANSWER_CHARS, URL_CHARS
from core.settings import Limits
from core.store.knowledge_bases import NAME_CHARS


def with_limits(document: dict[str, Any], limits: Limits) -> dict[str, Any]:
    document = deepcopy(document)
    question = {"minLength": 1, "maxLength": limits.question_chars}
    for (shape, field), keywords in {
        ("QueryRequest", "question"): question,
        ("QueryRequest", "session_id"): {"maxLength": ID_CHARS},
        ("CreateKnowledgeBaseRequest", "name"): {"minLength": 1, "maxLength": NAME_CHARS},
        ("TeachRequest", "question"): question,
        ("TeachRequest", "answer"): {"minLength": 1, "maxLength": ANSWER_CHARS},
        ("TeachRequest", "url"): {"maxLength": URL_CHARS},
    }.items():
        document["components"]["schemas"][shape]["properties"][field] |= keywords
    upload = document["paths"]["/api/v1/knowledge-bases/{kb_id}/documents"]["post"]["responses"]
    upload["507"] = upload["500"] | {"description": "The server's disk is too full"}
    return document
