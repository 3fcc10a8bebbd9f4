"""Every setting, read once from the environment. docs/configuration.md describes them.

A field's alias is its variable. Its description ends the sentence "NAME must ...", which a bad value gets.
A field with `repr=False` may hold a secret, and is never printed.
"""

import re
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

from platformdirs import user_cache_path, user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, InitSettingsSource, SettingsConfigDict

from core.errors import FootnoteError

DEFAULT_CHAT_MODEL = "gpt-6-luna"
DEFAULT_EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_RERANKER_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
# An embedding model named like this runs on the OpenAI-compatible server.
REMOTE_PREFIX = "openai:"

SECRET_KEY_CHARS = 32


def _model_name(value: str) -> str:
    """A folder's name is made absolute, because knowledge bases record it."""
    folder = Path(value).expanduser()
    return str(folder.resolve()) if value.startswith((".", "~", "/")) or folder.is_dir() else value


def _url(*schemes: str) -> Any:
    starts = " or ".join(f"{scheme}://" for scheme in schemes)
    return Field(pattern=rf"^({'|'.join(schemes)})(\+\w+)?://", description=f"start with {starts}")


_split = BeforeValidator(lambda text: re.findall(r"[^\s,;]+", text))
_lower = BeforeValidator(str.lower)

Count = Annotated[int, Field(ge=1, lt=10**9, description="be a whole number from 1 up")]
CountOrOff = Annotated[int, Field(ge=0, lt=10**9, description="be a whole number from 0 up")]
Switch = Annotated[bool, Field(description="be true or false")]
Items = Annotated[frozenset[str], _split]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
ModelName = Annotated[str, AfterValidator(_model_name)]
# "least" is the lowest that the model takes, and "default" leaves it to the server.
Effort = Literal["least", "default", "none", "minimal", "low", "medium", "high", "xhigh", "max"]
WebUrl = Annotated[str | None, _url("https", "http")]


class _Group(BaseSettings):
    model_config = SettingsConfigDict(frozen=True, enable_decoding=False, validate_default=False)


class Limits(_Group):
    question_chars: Count = Field(500, alias="FOOTNOTE_QUESTION_CHARS")
    selected_text_chars: Count = Field(1000, alias="FOOTNOTE_SELECTED_TEXT_CHARS")
    conversation_minutes: Count = Field(30, alias="FOOTNOTE_CONVERSATION_MINUTES")
    conversation_messages: Count = Field(100, alias="FOOTNOTE_CONVERSATION_MESSAGES")
    user_requests_per_minute: Count = Field(30, alias="FOOTNOTE_USER_RATE")
    workspace_requests_per_minute: Count = Field(600, alias="FOOTNOTE_WORKSPACE_RATE")
    key_requests_per_minute: Count = Field(600, alias="FOOTNOTE_KEY_RATE")
    key_requests_at_once: Count = Field(16, alias="FOOTNOTE_KEY_CONCURRENCY")

    @property
    def conversation_idle(self) -> timedelta:
        return timedelta(minutes=self.conversation_minutes)


class OpenAISettings(_Group):
    api_key: str | None = Field(None, alias="OPENAI_API_KEY", repr=False)
    base_url: WebUrl = Field(None, alias="OPENAI_BASE_URL", repr=False)
    named_model: str = Field(DEFAULT_CHAT_MODEL, alias="FOOTNOTE_CHAT_MODEL")
    # The most that a prompt and its reply may take.
    context_tokens: Count = Field(4096, alias="FOOTNOTE_CHAT_CONTEXT_TOKENS")
    daily_tokens: CountOrOff = Field(0, alias="FOOTNOTE_DAILY_TOKENS")  # for each workspace
    # Someone is waiting in a chat, and a quoted answer is always there to fall back on.
    chat_seconds: int = Field(
        45, alias="FOOTNOTE_CHAT_SECONDS", ge=1, le=600, description="be a whole number from 1 to 600"
    )
    reasoning_effort: Annotated[Effort, _lower] = Field(
        "least", alias="FOOTNOTE_CHAT_REASONING", description=f"be one of {', '.join(get_args(Effort))}"
    )

    @property
    def chat_model(self) -> str | None:
        """None: answers are quoted."""
        in_use = (self.api_key or self.base_url) and self.named_model.lower() != "none"
        return self.named_model if in_use else None


class QdrantSettings(_Group):
    url: WebUrl = Field(None, alias="QDRANT_URL", repr=False)
    api_key: str | None = Field(None, alias="QDRANT_API_KEY", repr=False)


class SourceSettings(_Group):
    page_limit: Count = Field(500, alias="FOOTNOTE_CRAWL_PAGES")
    sync_hours: CountOrOff = Field(24, alias="FOOTNOTE_SYNC_HOURS")
    # Names, addresses or networks that chat may reach although they are private.
    allowed_hosts: Items = Field(frozenset(), alias="FOOTNOTE_ALLOWED_HOSTS")
    # What chat may have read with the operator's credentials.
    allowed_sources: Items = Field(frozenset(), alias="FOOTNOTE_ALLOWED_SOURCES")
    variables: Mapping[str, str] = Field(repr=False)  # each kind of source reads its own

    @property
    def sync_interval(self) -> timedelta | None:
        return timedelta(hours=self.sync_hours) or None


class SlackSettings(_Group):
    bot_token: str | None = Field(None, alias="SLACK_BOT_TOKEN", repr=False)
    app_token: str | None = Field(None, alias="SLACK_APP_TOKEN", repr=False)
    signing_secret: str | None = Field(None, alias="SLACK_SIGNING_SECRET", repr=False)
    api_url: Annotated[str, _url("https", "http"), AfterValidator(lambda url: url.rstrip("/") + "/")] = Field(
        "https://slack.com/api/", alias="SLACK_API_URL", repr=False
    )

    @property
    def is_set_up(self) -> bool:
        return bool(self.bot_token or self.app_token or self.signing_secret)

    @property
    def uses_http(self) -> bool:
        return bool(self.signing_secret and not self.app_token)


class DiscordSettings(_Group):
    token: str | None = Field(None, alias="DISCORD_TOKEN", repr=False)
    guild_ids: Annotated[frozenset[Annotated[str, Field(pattern=r"^\d+$")]], _split] = Field(
        frozenset(),
        alias="DISCORD_GUILD_IDS",
        description="be server ids (numbers) with commas between them",
        repr=False,  # a token is easily pasted into the wrong line
    )
    # Any server may add the bot, and gets a knowledge base of its own.
    public: Switch = Field(False, alias="FOOTNOTE_DISCORD_PUBLIC")
    api_url: WebUrl = Field(None, alias="DISCORD_API_URL", repr=False)
    gateway_url: Annotated[str | None, _url("wss", "ws")] = Field(
        None, alias="DISCORD_GATEWAY_URL", repr=False
    )


class Settings(_Group):
    home: Folder = Field(default_factory=lambda: user_data_path("footnote"), alias="FOOTNOTE_HOME")
    model_cache: Folder = Field(
        default_factory=lambda: user_cache_path("footnote") / "models", alias="FOOTNOTE_MODEL_CACHE"
    )
    database_url: Annotated[str | None, _url("postgres", "postgresql", "sqlite")] = Field(
        None, alias="DATABASE_URL", repr=False
    )
    redis_url: Annotated[str | None, _url("redis", "rediss", "unix")] = Field(
        None, alias="REDIS_URL", repr=False
    )
    redis_verify: Switch = Field(True, alias="FOOTNOTE_REDIS_VERIFY")
    embedding_model: ModelName = Field(DEFAULT_EMBEDDING_MODEL, alias="FOOTNOTE_EMBEDDING_MODEL")
    reranker_model: ModelName = Field(DEFAULT_RERANKER_MODEL, alias="FOOTNOTE_RERANKER_MODEL")
    worker_threads: Count = Field(4, alias="FOOTNOTE_WORKER_THREADS")
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _lower] = Field(
        "info", alias="FOOTNOTE_LOG_LEVEL", description="be one of debug, info, warning, error"
    )
    log_format: Annotated[Literal["text", "json"], _lower] = Field(
        "text", alias="FOOTNOTE_LOG_FORMAT", description="be text or json"
    )
    api_key: str | None = Field(None, alias="FOOTNOTE_API_KEY", repr=False)
    # The first encrypts, and all decrypt.
    secret_keys: Annotated[
        tuple[Annotated[str, Field(min_length=SECRET_KEY_CHARS)], ...],
        BeforeValidator(lambda text: [key.strip() for key in text.split(",") if key.strip()]),
    ] = Field(
        (),
        alias="FOOTNOTE_SECRET_KEY",
        description=f"be {SECRET_KEY_CHARS} or more random characters, with commas only between keys;"
        " `openssl rand -hex 32` makes one",
        repr=False,
    )
    host: str = Field("127.0.0.1", alias="FOOTNOTE_HOST")
    port: int = Field(8000, alias="PORT", ge=0, le=65535, description="be a whole number from 0 to 65535")
    read_only_workspaces: Items = Field(frozenset(), alias="FOOTNOTE_READ_ONLY_WORKSPACES")
    cache_hours: CountOrOff = Field(24, alias="FOOTNOTE_CACHE_HOURS")
    retention_days: CountOrOff = Field(90, alias="FOOTNOTE_RETENTION_DAYS")

    limits: Limits
    sources: SourceSettings
    openai: OpenAISettings
    qdrant: QdrantSettings
    slack: SlackSettings
    discord: DiscordSettings

    @property
    def cache_lifetime(self) -> timedelta | None:
        return timedelta(hours=self.cache_hours) or None

    @property
    def retention(self) -> timedelta | None:
        return timedelta(days=min(self.retention_days, 36_500)) or None


def read_settings(environ: Mapping[str, str]) -> Settings:
    # A variable that is present but blank, as in a half-filled .env, counts as unset.
    env = {name: value for name in environ if name.isupper() and (value := _bare(name, environ[name]))}
    own = {name: value for name, value in env.items() if name.startswith("FOOTNOTE_")}
    return _read(
        Settings,
        env,
        limits=_read(Limits, env),
        sources=_read(SourceSettings, env, variables=own),
        openai=_read(OpenAISettings, env),
        qdrant=_read(QdrantSettings, env),
        slack=_read(SlackSettings, env),
        discord=_read(DiscordSettings, env),
    )


def _bare(name: str, value: str) -> str:
    """`docker run --env-file` keeps a value's quotes. Keys keep theirs, as they encrypt stored data."""
    quoted = re.fullmatch(r"""(["'])(.*)\1""", value := value.strip())
    return quoted[2].strip() if quoted and name not in ("FOOTNOTE_SECRET_KEY", "FOOTNOTE_API_KEY") else value


G = TypeVar("G", bound=_Group)


def _read(group: type[G], env: Mapping[str, str], **parts: object) -> G:
    variables = EnvSettingsSource(group)
    variables.env_vars = {name.lower(): value for name, value in env.items()}  # instead of the process's
    try:
        return group(_build_sources=((InitSettingsSource(group, parts), variables), {}))  # type: ignore[call-arg]
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        field = next(field for field in group.model_fields.values() if field.alias == name)
        given = f", not {env[name]!r}" if field.repr else ""
        # Not chained, because pydantic's own message quotes the value.
        raise FootnoteError(f"{name} must {field.description or 'be plain text'}{given}.") from None
