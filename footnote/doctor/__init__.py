"""`footnote doctor`."""

import logging

from footnote.doctor import installation
from footnote.doctor.report import Check, Checkup
from footnote.wiring import App

# What these would log is in the report.
_REPORTED_LOGS = ("core.models.openai_client", "core.answering.compose.writing", "bots.slack.replier")


def examine(app: App, channel: str | None) -> bool:
    """Print every check's result, and return whether the bot can run. Only with a channel does it post."""
    for name in _REPORTED_LOGS:
        logger = logging.getLogger(name)
        app.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.ERROR)
    report = Checkup()
    for check in installation.checks(app):
        report.run(check, once=True)
    if channel is not None:
        from footnote.doctor.channel import try_channel
        from footnote.doctor.question import ask_chat_model

        try_channel(app, channel, report)
        if app.settings.openai.chat_model:
            report.run(Check("Written answer", lambda: ask_chat_model(app)))
    return report.is_healthy
