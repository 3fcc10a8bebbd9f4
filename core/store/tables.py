"""The schema as the code sees it. A test checks that the migrations build exactly this."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    Uuid,
    false,
    text,
)

from core.store.columns import UtcTime, Vector

# Named constraints can be altered by later migrations, on SQLite too.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _owned_by(name: str, table: str, **options: Any) -> Column[Any]:
    return Column(name, Uuid, ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, **options)


knowledge_bases = Table(
    "knowledge_bases",
    metadata,
    Column("id", Uuid, primary_key=True),
    _required("owner", Text),  # "operator", or a workspace such as "slack:T0123"
    _required("name", Text),
    Column("description", Text),
    _required("revision", Integer),
    _required("embedding_model", Text),
    _required("reranker_model", Text),
    _required("language", Text),  # "auto", "english" or "multi"
    _required("refusal", Text),  # "loose", "normal" or "strict"
    _required("created_at", UtcTime),
    Column("wider_id", Uuid),  # another knowledge base, which is searched together with this one
    Column("private_channel", Text),  # the channel that it was made for, whose members alone can hand it on
    Column("time_zone", Text),  # such as "Europe/Berlin"; null until an admin has set it
    UniqueConstraint("owner", "name"),
)

channel_bindings = Table(
    "channel_bindings",
    metadata,
    Column("workspace", Text, primary_key=True),
    Column("channel_id", Text, primary_key=True),
    _owned_by("kb_id", "knowledge_bases", index=True),
    _required("for_outsiders", Boolean, server_default=false()),  # it was bound while it was shared
)

auto_channels = Table(
    "auto_channels",
    metadata,
    Column("workspace", Text, primary_key=True),
    Column("channel_id", Text, primary_key=True),
)

# Those whom a workspace's own admins have appointed.
admins = Table(
    "admins",
    metadata,
    Column("workspace", Text, primary_key=True),
    Column("kind", Text, primary_key=True),  # "user" or "group" (a Slack user group or a Discord role)
    Column("platform_id", Text, primary_key=True),
)

# Who changed what. It names things in words, so that it outlives them.
audit_log = Table(
    "audit_log",
    metadata,
    Column("id", Uuid, primary_key=True),
    _required("workspace", Text),
    _required("user_id", Text),
    _required("action", Text),
    _required("created_at", UtcTime),
    Column("private_channel", Text),  # outside it, the action's words are not shown
    Index(None, "workspace", "created_at"),
)

# Places that documents are read from again and again.
sources = Table(
    "sources",
    metadata,
    Column("id", Uuid, primary_key=True),
    _owned_by("kb_id", "knowledge_bases"),
    _required("kind", Text),  # the name of a module in kb/sources/kinds
    _required("location", Text),  # without its secret
    Column("sealed", Text),  # the whole location, encrypted, if it has a secret
    Column("added_in", Text),  # "operator", or the workspace of the admin who added it
    _required("trusted", Boolean),  # the operator gave it, so it may be a private address
    Column("error", Text),  # of the last sync
    Column("synced_at", UtcTime),
    _required("created_at", UtcTime),
    UniqueConstraint("kb_id", "location"),
)

# What a reading of a source leaves for the next, such as a page's ETag and links. None is needed to answer.
source_notes = Table(
    "source_notes",
    metadata,
    Column("source_id", Uuid, ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True),
    Column("subject", Text, primary_key=True),  # a digest, because an address can be too long for an index
    _required("note", JSON),
)

# Each upload is a row of its own, so that the version it replaces answers until it is indexed.
documents = Table(
    "documents",
    metadata,
    Column("id", Uuid, primary_key=True),
    _owned_by("kb_id", "knowledge_bases"),
    _required("filename", Text),
    _required("status", Text),
    Column("error", Text),
    _required("content_hash", Text),
    _required("kind", Text, server_default="document"),  # or "glossary", or a taught "answer"
    Column("source_id", Uuid, ForeignKey("sources.id", ondelete="SET NULL"), index=True),
    Column("url", Text),
    _required("chunks_count", Integer),
    Column("page_count", Integer),
    _required("uploaded_at", UtcTime),
    Column("written_on", Text),  # its own date, as far as it gives one: "2026-01-31", "2026-01" or "2026"
    Column("language", Text),  # of its text, the main one first: "de", "en,th", or "und" if unclear
    Column("warnings", JSON(none_as_null=True)),  # what was left out of it, a sentence each
    _required("reader_version", Integer, server_default="0"),
    # These tell a new version of an upload from an unrelated file of the same name.
    Column("given_name", Text),  # the name that it came with, which may have been taken
    Column("path", Text),  # where a file from the terminal lay
    Column("folder", Text),  # what to call it by if its name is taken
    _required("undecided", Boolean, server_default=false()),  # it has yet to be compared with its namesakes
    Column("resembles", Text),  # a document that it may be meant to replace, until an admin has said
    Column("replaces", Uuid),  # the version that it took the place of
    # An upload that replaced a source's document: that source, and the hash of its copy at the time.
    Column("stands_in_for", Uuid),
    Column("source_hash", Text),
    Column("source_version", Text),  # what its source listed it as; while that stays, it is not fetched
    Column("missing_since", UtcTime),  # when its page began to answer 404
    Index(None, "kb_id", "filename"),
    Index(None, "kb_id", "given_name"),
)

# What a newer version took the place of, for as long as it can be restored. Nothing is answered from it.
replaced_versions = Table(
    "replaced_versions",
    metadata,
    Column("id", Uuid, primary_key=True),  # that of the document which it was
    _owned_by("kb_id", "knowledge_bases"),
    _required("filename", Text),
    _required("kind", Text),
    _required("content", LargeBinary),  # the original file, or a taught answer as JSON
    _required("uploaded_at", UtcTime),
    _required("replaced_at", UtcTime, index=True),
    Index(None, "kb_id", "filename"),
)

originals = Table(
    "originals",
    metadata,
    _owned_by("document_id", "documents", primary_key=True),
    _required("content", LargeBinary),
)

chunks = Table(
    "chunks",
    metadata,
    Column("id", Uuid, primary_key=True),
    _owned_by("document_id", "documents"),
    _required("position", Integer),
    _required("content", Text),
    _required("chapter_id", Text),
    _required("headings", JSON),
    Column("section_heading", Text),
    Column("anchor", Text),
    Column("page", Integer),
    _required("paragraph_index", Integer),
    _required("token_count", Integer),
    _required("created_at", UtcTime),
    UniqueConstraint("document_id", "position"),
)

chunk_vectors = Table(
    "chunk_vectors",
    metadata,
    _owned_by("chunk_id", "chunks", primary_key=True),
    Column("model", Text, primary_key=True),
    _required("embedding", Vector),
)

# What indexes catch up from. It outlives the documents that it names.
document_changes = Table(
    "document_changes",
    metadata,
    _owned_by("kb_id", "knowledge_bases", primary_key=True),
    Column("revision", Integer, primary_key=True, autoincrement=False),
    _required("document_id", Uuid),
    _required("action", Text),  # see Action in knowledge_bases.py
)

conversations = Table(
    "conversations",
    metadata,
    Column("id", Uuid, primary_key=True),
    _owned_by("kb_id", "knowledge_bases"),
    _required("session_id", Text, index=True),
    _required("status", Text),
    _required("message_count", Integer),
    _required("created_at", UtcTime),
    _required("updated_at", UtcTime, index=True),
    Index(
        "uq_conversations_active",
        "kb_id",
        "session_id",
        unique=True,
        sqlite_where=text("status = 'active'"),
        postgresql_where=text("status = 'active'"),
    ),
)

# A question and its reply. Their texts are the interaction's two messages.
interactions = Table(
    "interactions",
    metadata,
    Column("id", Uuid, primary_key=True),
    _owned_by("kb_id", "knowledge_bases"),
    _owned_by("conversation_id", "conversations", index=True),
    _required("status", Text),
    Column("asker", Text, index=True),  # such as "slack:U0123"; null from the terminal
    Column("workspace", Text),
    _required("private", Boolean),  # asked in a DM or with a private command
    _required("prompt_tokens", Integer, server_default="0"),
    _required("completion_tokens", Integer, server_default="0"),
    _required("created_at", UtcTime),
    Column("channel_id", Text),  # null when it is private, as is thread_id
    Column("thread_id", Text),
    Column("standalone", Text),  # of a follow-up: the question with what it points back at filled in
    _required("revision", Integer, server_default="0"),  # the knowledge base's, when it was asked
    Column("handed_off_at", UtcTime),  # when the helpers were called
    Column("handed_off_to", Text, index=True),  # the session id of the thread in which they were
    Column("in_private_channel", Boolean),  # null until the platform has been asked
    _required("released", Boolean, server_default=false()),  # its asker has let the admins read it
    Column("response_time_ms", Integer),  # its reply's, since looking each up would slow the overview
    Index(None, "kb_id", "created_at"),
    # The overview searches by the first three, and reads the rest from here in place of the rows.
    Index(
        "ix_interactions_overview",
        *("kb_id", "status", "created_at"),
        *("id", "response_time_ms", "private", "in_private_channel", "released"),
    ),
    Index(None, "workspace", "created_at"),
)

# The chat messages that a question's words came from, so that it can follow their edits and deletions.
question_messages = Table(
    "question_messages",
    metadata,
    _owned_by("interaction_id", "interactions", primary_key=True),
    Column("message_id", Text, primary_key=True, index=True),
    # When its words were stored. Null for a question of an earlier release, whose id may be a command's.
    Column("read_at", UtcTime),
)

votes = Table(
    "votes",
    metadata,
    _owned_by("interaction_id", "interactions", primary_key=True),
    Column("voter", Text, primary_key=True, index=True),
    _required("helpful", Boolean),
    _required("created_at", UtcTime),
)

# Whom "Ask a human" calls. Several workspaces may share the operator's knowledge base.
helpers = Table(
    "helpers",
    metadata,
    _owned_by("kb_id", "knowledge_bases", primary_key=True),
    Column("workspace", Text, primary_key=True),
    Column("kind", Text, primary_key=True),  # as in admins
    Column("platform_id", Text, primary_key=True),
)

# Each has a document of one chunk, by which it is searched, cited and removed like any source.
taught_answers = Table(
    "taught_answers",
    metadata,
    Column("id", Uuid, primary_key=True),
    _owned_by("kb_id", "knowledge_bases"),
    _owned_by("document_id", "documents", unique=True),
    _required("number", Integer),
    _required("question", Text),
    _required("answer", Text),
    _required("author", Text),
    _required("created_at", UtcTime),
    _required("updated_at", UtcTime),
    UniqueConstraint("kb_id", "number"),
)

# Which gap an unknown or down-voted question is part of. A gap has no row and no text of its own,
# so whatever erases a question erases it from the gaps too.
gap_entries = Table(
    "gap_entries",
    metadata,
    _owned_by("interaction_id", "interactions", primary_key=True),
    _required("gap_id", Uuid, index=True),
    _required("state", Text),  # "open", "closed" or "dismissed"
    _required("checked_revision", Integer),  # up to which the documents are known not to answer it
    Column("closed_by", Text, index=True),  # a document's name
    _required("changed_at", UtcTime),
)

# A section that an admin has said answers a gap. It is named in words, so that a new version keeps it.
links = Table(
    "links",
    metadata,
    Column("id", Uuid, primary_key=True),
    _owned_by("kb_id", "knowledge_bases", index=True),
    _required("filename", Text),
    _required("headings", JSON),
    _required("landmark", Text),  # a few of its words, to find the right part of a long section by
    _required("whole_section", Boolean),  # it was all that stood under its heading
    _required("last_chunk_id", Uuid),  # where it was last found, which may be gone
    _required("created_at", UtcTime),
)

linked_wordings = Table(
    "linked_wordings",
    metadata,
    _owned_by("link_id", "links", primary_key=True),
    Column("interaction_id", Uuid, primary_key=True),  # no foreign key: a link outlives old questions
    _required("kb_id", Uuid),
    _required("wording", Text),  # a hash
    Index(None, "kb_id", "wording"),
)

messages = Table(
    "messages",
    metadata,
    Column("id", Uuid, primary_key=True),
    _owned_by("conversation_id", "conversations"),
    _owned_by("interaction_id", "interactions", index=True),
    _required("role", Text),
    _required("content", Text),
    Column("selected_text", Text),
    Column("confidence_score", Float),
    Column("response_time_ms", Integer),
    _required("cached", Boolean),
    _required("degraded_mode", Boolean),
    _required("created_at", UtcTime),
    Index(None, "conversation_id", "created_at"),
)

# Snapshots: they keep no key to the chunk, which may be gone. An unknown reply's are its suggestions.
citations = Table(
    "citations",
    metadata,
    _owned_by("message_id", "messages", primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    _required("chunk_id", Uuid),
    _required("source_document", Text, index=True),
    _required("chapter_id", Text, index=True),
    Column("section_heading", Text),
    Column("page", Integer),
    _required("relevance_score", Float),
    _required("excerpt", Text),
    Column("url", Text),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    _required("kind", Text),
    _required("workspace", Text),
    _required("asker", Text),
    _required("thread", Text, index=True),
    _required("asked_at", UtcTime),  # by the platform's clock: it orders a thread
    _required("state", Text),  # queued → answered → posted; or failed, or ignored
    Column("request", Text),  # JSON, as is outcome. Both are cleared when the job ends.
    Column("outcome", Text),
    Column("error", Text),
    _required("attempts", Integer),
    _required("crashes", Integer),  # attempts whose lease ran out
    Column("lease", Uuid),
    _required("due_at", UtcTime),  # when the lease or the pause before a retry ends
    _required("sent_at", UtcTime),  # when it was last handed to the queue
    _required("created_at", UtcTime, index=True),
    Index(None, "state", "thread"),
    Index(None, "workspace", "asked_at"),
)

response_cache = Table(
    "response_cache",
    metadata,
    Column("query_hash", Text, primary_key=True),
    _owned_by("kb_id", "knowledge_bases"),
    _required("scope", Text),
    _required("question", Text),
    Column("query_embedding", Vector),
    _required("response_content", Text),
    _required("citations_json", JSON),
    _required("confidence_score", Float),
    _required("hit_count", Integer),
    _required("created_at", UtcTime),
    _required("expires_at", UtcTime, index=True),
    Index(None, "kb_id", "scope"),
)

service_health = Table(
    "service_health",
    metadata,
    Column("service_name", Text, primary_key=True),
    _required("status", Text),
    _required("last_check", UtcTime),
    _required("failure_count", Integer),
    _required("circuit_state", Text),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Uuid, primary_key=True),
    _required("name", Text),
    _required("key_hash", Text, unique=True),
    Column("kb_id", Uuid, ForeignKey("knowledge_bases.id", ondelete="CASCADE")),  # null: all of them
    _required("ask_only", Boolean),
    _required("created_at", UtcTime),
)

dashboard_sessions = Table(
    "dashboard_sessions",
    metadata,
    Column("token_hash", Text, primary_key=True),
    _required("key_hash", Text),  # no foreign key, because FOOTNOTE_API_KEY has no row
    _required("expires_at", UtcTime),
)

# One row. It tells this database's collections from those of others on the same Qdrant server.
installation = Table(
    "installation",
    metadata,
    Column("id", Uuid, primary_key=True),
    # The time that deletions go by, which a wrong clock can't move at once.
    Column("trusted_time", UtcTime),
    Column("last_reading", UtcTime),
    Column("doubted_seconds", Integer),
)

# A question made from a passage, for a quiz or a card. It follows its words, and goes with them.
study_items = Table(
    "study_items",
    metadata,
    Column("id", Uuid, primary_key=True),
    _owned_by("kb_id", "knowledge_bases", index=True),
    _required("question", Text),
    _required("options", JSON),
    _required("answer", Text),
    _required("chunk_id", Uuid),
    _required("source_document", Text, index=True),
    _required("excerpt", Text),
    _required("created_at", UtcTime),
)

quizzes = Table(
    "quizzes",
    metadata,
    Column("id", Uuid, primary_key=True),
    _owned_by("kb_id", "knowledge_bases"),
    _required("place", Text),  # JSON: where its messages go
    _required("session_id", Text, index=True),
    _required("starter", Text),
    _required("count", Integer),
    _required("is_open", Boolean),
    _required("active_at", UtcTime, index=True),  # of its start or its latest answer
)

quiz_items = Table(
    "quiz_items",
    metadata,
    _owned_by("quiz_id", "quizzes", primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    _owned_by("item_id", "study_items", index=True),
)

quiz_answers = Table(
    "quiz_answers",
    metadata,
    _owned_by("quiz_id", "quizzes", primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("person", Text, primary_key=True, index=True),
    _required("name", Text),
    _required("choice", Integer),
    _required("is_right", Boolean),
)

cards = Table(
    "cards",
    metadata,
    Column("person", Text, primary_key=True),
    _owned_by("item_id", "study_items", primary_key=True, index=True),
    _required("schedule", Text),  # JSON, as the fsrs library writes it; empty until the first review
    _required("reviews", Integer),
    _required("due_at", UtcTime),
)

weekly_posts = Table(
    "weekly_posts",
    metadata,
    Column("workspace", Text, primary_key=True),
    Column("channel_id", Text, primary_key=True),
    Column("person", Text, primary_key=True),  # the id of the admin who gets the digest; empty for the post
)

# A helper's own reply, waiting for an admin to make it a taught answer.
offers = Table(
    "offers",
    metadata,
    Column("id", Uuid, primary_key=True),
    _owned_by("kb_id", "knowledge_bases", index=True),
    _required("workspace", Text),
    _required("private_channel", Text),  # empty unless it was made in one, where alone it then shows
    _required("helper", Text),
    _required("human_answer", Text),  # JSON
    _required("created_at", UtcTime),
)

# The Discord channel whose knowledge base a person's direct messages ask.
direct_choices = Table(
    "direct_choices",
    metadata,
    Column("person", Text, primary_key=True),
    _required("channel_id", Text),
)

# What a source of the kind "chat" reads.
followed_chats = Table(
    "followed_chats",
    metadata,
    _owned_by("source_id", "sources", primary_key=True),
    _required("workspace", Text),
    _required("channel_id", Text),
    _required("what", Text),  # see Followable in core/chats.py
    _required("message_id", Text),  # empty unless one message was picked
    _required("thread_id", Text),  # of a picked thread, or the one that the picked message is in
    _required("is_private", Boolean),  # the channel, when it was last looked at
    Index(None, "workspace", "channel_id"),
)

# Whose words a chat source's documents hold. The words themselves are only in the documents.
chat_posts = Table(
    "chat_posts",
    metadata,
    _owned_by("source_id", "sources", primary_key=True),
    Column("id", Text, primary_key=True),  # the platform's
    _required("part", Text),  # what it is read again with: its thread, or else itself
    _required("name", Text),
    _required("url", Text),
    _required("author", Text),  # such as "slack:U0123"
    _required("asker", Text),  # whose question heads it, if anyone's
    Column("version", Text),  # null until it is indexed
)

# What these people wrote up to then is not read from a chat again.
forgotten_authors = Table(
    "forgotten_authors",
    metadata,
    Column("person_hash", Text, primary_key=True),
    _required("forgotten_at", UtcTime),
)
