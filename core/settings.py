"""Every setting, read once from the environment. docs/configuration.md describes them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

from core.errors import FootnoteError

DEFAULT_CHAT_MODEL = "gpt-6-luna"
DEFAULT_EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_RERANKER_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
# An embedding model named like this runs on the OpenAI-compatible server.
REMOTE_PREFIX = "openai:"

SECRET_KEY_CHARS = 32

_LOG_LEVELS = ("debug", "info", "warning", "error")


@dataclass(frozen=True, slots=True)
class Limits:
    question_chars: int
    selected_text_chars: int
    conversation_idle: timedelta
    conversation_messages: int
    user_requests_per_minute: int
    workspace_requests_per_minute: int
    key_requests_per_minute: int
    key_requests_at_once: int


@dataclass(frozen=True, slots=True)
class OpenAISettings:
    api_key: str | None = field(repr=False)
    base_url: str | None
    chat_model: str | None  # None: answers are quoted
    context_tokens: int  # the most that a prompt and its reply may take
    daily_tokens: int | None  # for each workspace


@dataclass(frozen=True, slots=True)
class QdrantSettings:
    url: str | None = field(repr=False)
    api_key: str | None = field(repr=False)


@dataclass(frozen=True, slots=True)
class SourceSettings:
    page_limit: int
    sync_interval: timedelta | None
    allowed_hosts: frozenset[str]  # names, addresses or networks that chat may reach although private
    allowed_sources: frozenset[str]  # what chat may have read with the operator's credentials
    variables: Mapping[str, str] = field(repr=False)  # each kind of source reads its own


@dataclass(frozen=True, slots=True)
class SlackSettings:
    bot_token: str | None = field(repr=False)
    app_token: str | None = field(repr=False)
    signing_secret: str | None = field(repr=False)
    api_url: str

    @property
    def is_set_up(self) -> bool:
        return bool(self.bot_token or self.app_token or self.signing_secret)

    @property
    def uses_http(self) -> bool:
        return bool(self.signing_secret and not self.app_token)


@dataclass(frozen=True, slots=True)
class DiscordSettings:
    token: str | None = field(repr=False)
    guild_ids: frozenset[str]
    public: bool  # any server may add the bot, and gets a knowledge base of its own
    api_url: str | None
    gateway_url: str | None


@dataclass(frozen=True, slots=True)
class Settings:
    home: Path
    model_cache: Path
    database_url: str | None = field(repr=False)
    redis_url: str | None = field(repr=False)
    embedding_model: str
    reranker_model: str
    worker_threads: int
    log_level: str
    log_json: bool
    api_key: str | None = field(repr=False)
    secret_keys: tuple[str, ...] = field(repr=False)  # the first encrypts, and all decrypt
    host: str
    port: int
    read_only_workspaces: frozenset[str]
    cache_lifetime: timedelta | None
    retention: timedelta | None
    limits: Limits
    sources: SourceSettings
    openai: OpenAISettings
    qdrant: QdrantSettings
    slack: SlackSettings
    discord: DiscordSettings


def read_settings(environ: Mapping[str, str]) -> Settings:
    # A variable that is present but blank, as in a half-filled .env, counts as unset.
    env = {name: value.strip() for name, value in environ.items() if value.strip()}
    return Settings(
        home=_folder(env, "FOOTNOTE_HOME", user_data_path("footnote")),
        model_cache=_folder(env, "FOOTNOTE_MODEL_CACHE", user_cache_path("footnote") / "models"),
        database_url=_url(env, "DATABASE_URL", "postgres", "postgresql", "sqlite"),
        redis_url=_url(env, "REDIS_URL", "redis", "rediss", "unix"),
        embedding_model=_model(env, "FOOTNOTE_EMBEDDING_MODEL", DEFAULT_EMBEDDING_MODEL),
        reranker_model=_model(env, "FOOTNOTE_RERANKER_MODEL", DEFAULT_RERANKER_MODEL),
        worker_threads=_count(env, "FOOTNOTE_WORKER_THREADS", 4),
        log_level=_choice(env, "FOOTNOTE_LOG_LEVEL", "info", _LOG_LEVELS),
        log_json=_choice(env, "FOOTNOTE_LOG_FORMAT", "text", ("text", "json")) == "json",
        api_key=env.get("FOOTNOTE_API_KEY"),
        secret_keys=_secret_keys(env, "FOOTNOTE_SECRET_KEY"),
        host=env.get("FOOTNOTE_HOST", "127.0.0.1"),
        port=_count(env, "PORT", 8000, least=0),
        read_only_workspaces=_items(env, "FOOTNOTE_READ_ONLY_WORKSPACES"),
        limits=Limits(
            question_chars=_count(env, "FOOTNOTE_QUESTION_CHARS", 500),
            selected_text_chars=_count(env, "FOOTNOTE_SELECTED_TEXT_CHARS", 1000),
            conversation_idle=timedelta(minutes=_count(env, "FOOTNOTE_CONVERSATION_MINUTES", 30)),
            conversation_messages=_count(env, "FOOTNOTE_CONVERSATION_MESSAGES", 100),
            user_requests_per_minute=_count(env, "FOOTNOTE_USER_RATE", 30),
            workspace_requests_per_minute=_count(env, "FOOTNOTE_WORKSPACE_RATE", 600),
            key_requests_per_minute=_count(env, "FOOTNOTE_KEY_RATE", 600),
            key_requests_at_once=_count(env, "FOOTNOTE_KEY_CONCURRENCY", 16),
        ),
        cache_lifetime=_hours(env, "FOOTNOTE_CACHE_HOURS", 24),
        retention=timedelta(days=min(_count(env, "FOOTNOTE_RETENTION_DAYS", 90, least=0), 36_500)) or None,
        sources=SourceSettings(
            page_limit=_count(env, "FOOTNOTE_CRAWL_PAGES", 500),
            sync_interval=_hours(env, "FOOTNOTE_SYNC_HOURS", 24),
            allowed_hosts=_items(env, "FOOTNOTE_ALLOWED_HOSTS"),
            allowed_sources=_items(env, "FOOTNOTE_ALLOWED_SOURCES"),
            variables={name: value for name, value in env.items() if name.startswith("FOOTNOTE_")},
        ),
        openai=_openai(env),
        qdrant=QdrantSettings(_url(env, "QDRANT_URL", "https", "http"), env.get("QDRANT_API_KEY")),
        slack=SlackSettings(
            bot_token=env.get("SLACK_BOT_TOKEN"),
            app_token=env.get("SLACK_APP_TOKEN"),
            signing_secret=env.get("SLACK_SIGNING_SECRET"),
            api_url=(_url(env, "SLACK_API_URL", "https", "http") or "https://slack.com/api").rstrip("/")
            + "/",
        ),
        discord=DiscordSettings(
            token=env.get("DISCORD_TOKEN"),
            guild_ids=_discord_ids(env, "DISCORD_GUILD_IDS"),
            public=_switch(env, "FOOTNOTE_DISCORD_PUBLIC"),
            api_url=_url(env, "DISCORD_API_URL", "https", "http"),
            gateway_url=_url(env, "DISCORD_GATEWAY_URL", "wss", "ws"),
        ),
    )


def _openai(env: Mapping[str, str]) -> OpenAISettings:
    api_key = env.get("OPENAI_API_KEY")
    base_url = _url(env, "OPENAI_BASE_URL", "https", "http")
    model = env.get("FOOTNOTE_CHAT_MODEL", DEFAULT_CHAT_MODEL)
    in_use = bool(api_key or base_url) and model.lower() != "none"
    return OpenAISettings(
        api_key,
        base_url,
        model if in_use else None,
        context_tokens=_count(env, "FOOTNOTE_CHAT_CONTEXT_TOKENS", 4096),
        daily_tokens=_count(env, "FOOTNOTE_DAILY_TOKENS", 0, least=0) or None,
    )


def _folder(env: Mapping[str, str], name: str, default: Path) -> Path:
    return Path(env.get(name, default)).expanduser().absolute()


def _model(env: Mapping[str, str], name: str, default: str) -> str:
    """A model's name. A folder's is made absolute, because knowledge bases record it."""
    value = env.get(name, default)
    folder = Path(value).expanduser()
    return str(folder.resolve()) if value.startswith((".", "~", "/")) or folder.is_dir() else value


def _url(env: Mapping[str, str], name: str, *schemes: str) -> str | None:
    value = env.get(name)
    if value and not re.match(rf"({'|'.join(schemes)})(\+\w+)?://", value):
        # The value is not shown: it may hold a password.
        raise FootnoteError(f"{name} must start with {' or '.join(f'{s}://' for s in schemes)}.")
    return value


def _count(env: Mapping[str, str], name: str, default: int, least: int = 1) -> int:
    value = env.get(name, str(default))
    if not re.fullmatch("[0-9]{1,9}", value) or int(value) < least:
        raise FootnoteError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)


def _hours(env: Mapping[str, str], name: str, default: int) -> timedelta | None:
    """0 switches the thing off."""
    return timedelta(hours=_count(env, name, default, least=0)) or None


def _items(env: Mapping[str, str], name: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\s,;]+", env.get(name, "")))


def _secret_keys(env: Mapping[str, str], name: str) -> tuple[str, ...]:
    keys = tuple(key.strip() for key in env.get(name, "").split(",") if key.strip())
    if any(len(key) < SECRET_KEY_CHARS for key in keys):
        raise FootnoteError(
            f"{name} must be {SECRET_KEY_CHARS} or more random characters, with commas only between keys;"
            " `openssl rand -hex 32` makes one."
        )
    return keys


def _choice(env: Mapping[str, str], name: str, default: str, choices: tuple[str, ...]) -> str:
    value = env.get(name, default).lower()
    if value not in choices:
        raise FootnoteError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value


def _switch(env: Mapping[str, str], name: str) -> bool:
    on, off = ("true", "yes", "on", "1"), ("false", "no", "off", "0")
    return _choice(env, name, "false", on + off) in on


def _discord_ids(env: Mapping[str, str], name: str) -> frozenset[str]:
    ids = _items(env, name)
    if not all(value.isdecimal() for value in ids):
        raise FootnoteError(f"{name} must be server ids (numbers) with commas between them.")
    return ids
