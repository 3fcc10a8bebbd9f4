"""The checks that post nothing. Each returns what it found, or raises the sentence that says what to fix."""

import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cache, partial

from core import disk
from core.errors import FootnoteError
from core.language.text import counted
from core.sealing import key_file
from core.store import jobs, knowledge_bases, unfinished
from footnote.doctor.report import Check
from footnote.wiring import App
from kb.sources import secret_addresses
from kb.sources.locations import shown


def checks(app: App) -> list[Check]:
    return [*_services(app), *_sources(app), *_platforms(app)]


def _services(app: App) -> Iterator[Check]:
    yield Check("Database", lambda: _database(app))
    yield Check("Disk", lambda: _disk(app))
    yield Check("Search index", lambda: _index(app), optional=True)
    yield Check("Uploads", lambda: _unfinished(app), optional=True)
    if app.settings.api_key:
        yield Check("API key", lambda: _api_key(app.settings.api_key or ""), optional=True)
    yield Check("Queue", lambda: _queue(app))
    yield Check("Search models", lambda: _search_models(app))
    yield Check("Chat model", lambda: _chat_model(app))
    if app.settings.qdrant.url:
        yield Check("Qdrant", lambda: _qdrant(app))
    yield Check("Circuits", lambda: app.circuits.summary())
    yield Check("OCR", _ocr, optional=True)


def _sources(app: App) -> Iterator[Check]:
    from kb.sources.connector import Checked, name_of, services

    for kind, service in services().items():
        try:
            checked = service.check(app.settings)
        except FootnoteError as error:
            checked = Checked(is_fine=False, sentence=str(error))
        if checked:
            yield Check(name_of(kind), partial(_verdict, checked.sentence, is_fine=checked.is_fine))
    if app.settings.sources.allowed_sources:
        yield Check("Allowed sources", lambda: _allowed_sources(app), optional=True)
    with suppress(FootnoteError):  # The database has a check of its own.
        if secret_addresses.encrypted(app.database):
            yield Check("Encrypted addresses", lambda: _encrypted_addresses(app))
            if not (app.database.file or app.settings.secret_keys):
                yield Check("Secret key", lambda: _unchosen_key(app), optional=True)


def _verdict(sentence: str, *, is_fine: bool) -> str:
    if not is_fine:
        raise FootnoteError(sentence)
    return sentence


def _allowed_sources(app: App) -> str:
    from kb.sources.connector import services
    from kb.sources.permission import located

    allowed = app.settings.sources.allowed_sources
    for address in sorted(allowed):
        if not (found := located(address, app.settings)) or found[0] not in services():
            raise FootnoteError(
                f"{shown(address)} in FOOTNOTE_ALLOWED_SOURCES is in no service that is set up, so it allows"
                " nothing; give the address as you would to `footnote add`."
            )
    return f"{len(allowed):,} that admins in chat may add"


def _encrypted_addresses(app: App) -> str:
    if problems := secret_addresses.locked_out(app.database, app.settings):
        raise FootnoteError(" ".join(problems))
    return "all can be decrypted"


def _unchosen_key(app: App) -> str:
    raise FootnoteError(
        f"Addresses are encrypted with {key_file(app.settings)} and the bot's tokens. If processes don't"
        " share that file, or its disk doesn't last, set FOOTNOTE_SECRET_KEY in all of them."
    )


def _platforms(app: App) -> Iterator[Check]:
    slack, discord = app.settings.slack, app.settings.discord
    if slack.is_set_up:
        from bots.slack import checks as slack_checks

        yield Check("Slack token", lambda: slack_checks.check_bot_token(slack))
        yield Check("Slack scopes", lambda: slack_checks.check_scopes(slack))
        yield Check("Slack connection", lambda: slack_checks.check_connection(slack))
    if discord.token:
        from bots.discord import checks as discord_checks

        bot = cache(lambda: discord_checks.look_up(discord))
        yield Check("Discord token", lambda: f"signed in as {bot().name}")
        yield Check("Discord servers", lambda: discord_checks.check_servers(bot(), discord))
        yield Check("Discord message content", lambda: discord_checks.check_intent(bot()), optional=True)
    if not (slack.is_set_up or discord.token):
        yield Check("Platforms", _no_platform)


def _database(app: App) -> str:
    with app.database.read() as connection:
        waiting = jobs.open_count(connection)
    kind = f"SQLite in {app.database.file}" if app.database.file else "Postgres"
    return f"{kind}; {counted(waiting, 'job')} waiting"


def _disk(app: App) -> str:
    folder = app.database.file.parent if app.database.file else app.settings.home
    free = f"{disk.free_bytes(folder) / disk.MEGABYTE:,.1f} MB free in {folder}"
    if not disk.has_room(folder):
        consequence = "uploads are refused" if app.database.file else "the search index is kept in memory"
        raise FootnoteError(f"Only {free}, so {consequence}; free some space.")
    return free


def _index(app: App) -> str:
    from kb.index.inspection import damaged_copies, drop_damaged

    folder = app.settings.home / "index"
    findings = []
    for kb in _knowledge_bases(app):
        if damaged_copies(folder, kb):
            drop_damaged(folder, kb)
            if damaged_copies(folder, kb):
                findings.append(f"That of {kb.name} is damaged; the process that has it open rebuilds it.")
            else:
                app.index.catch_up(kb)
                findings.append(f"That of {kb.name} was damaged, and has been rebuilt from the database.")
    if findings:
        raise FootnoteError(" ".join(findings))
    return "no damaged files"


def _unfinished(app: App) -> str:
    for kb in _knowledge_bases(app):
        with app.database.read() as connection:
            waiting = unfinished.list_in(connection, kb.id)
        if waiting:
            raise FootnoteError(
                f"{counted(len(waiting), 'file')} of {kb.name}, such as {waiting[0].filename}, failed for a"
                " reason that may have passed; `footnote reindex` tries again."
            )
    return "none is left unfinished"


def _knowledge_bases(app: App) -> list[knowledge_bases.StoredKb]:
    with app.database.read() as connection:
        return knowledge_bases.list_all(connection)


def _api_key(key: str) -> str:
    from bots.web.rates import STRONG_KEY_CHARS

    if len(key) < STRONG_KEY_CHARS:
        raise FootnoteError(
            f"FOOTNOTE_API_KEY could be guessed; use {STRONG_KEY_CHARS} or more random characters."
        )
    return "long enough"


def _queue(app: App) -> str:
    from workers.broker import check_redis

    if not app.redis:
        return "in memory, for `footnote serve`"
    check_redis(app.redis)
    return "Redis"


def _search_models(app: App) -> str:
    pairs = {(app.settings.embedding_model, app.settings.reranker_model)}
    with suppress(FootnoteError):
        pairs |= app.models_in_use()
    for embedding_model, reranker_model in pairs:
        app.models.embedder(embedding_model).embed_query("check")
        app.models.reranker(reranker_model).score("check", ["check"])
    return ", ".join(sorted({name for pair in pairs for name in pair}))


def _chat_model(app: App) -> str:
    model = app.settings.openai.chat_model
    if not model:
        return "none, so answers are quoted from the sources"

    from core.models.openai_client import explained, make_client

    with (
        closing(make_client(app.settings.openai, 10)) as client,
        explained(client, "chat", model, "FOOTNOTE_CHAT_MODEL"),
    ):
        offered = {entry.id.removesuffix(":latest"): entry for entry in client.models.list()}
    # llama.cpp lists its one model, and answers to any name.
    if not (entry := offered.get(model.removesuffix(":latest"))) and len(offered) != 1:
        examples = ", ".join(sorted(offered)[:5])
        raise FootnoteError(
            f"The server has no model {model}; set FOOTNOTE_CHAT_MODEL to one such as {examples}."
        )
    if shutdown := getattr(entry, "shutdown_date", None):
        raise FootnoteError(f"{model} is retired as of {shutdown}; set FOOTNOTE_CHAT_MODEL to a newer model.")
    return model if entry else f"{model} (the server lists only {next(iter(offered))})"


def _qdrant(app: App) -> str:
    from kb.index.server import ServerIndex

    with closing(ServerIndex(app.database, app.settings.qdrant)) as server:
        return server.check()


def _ocr() -> str:
    if not shutil.which("tesseract"):
        raise FootnoteError("Scanned pages can't be read until Tesseract is installed.")
    return "Tesseract"


def _no_platform() -> str:
    raise FootnoteError("None is set up; run `footnote setup slack` or `footnote setup discord`.")
