"""Showing that a reply is on its way, by a reaction to the question."""

import logging
from contextlib import suppress
from threading import Timer

from slack_sdk import WebClient

from bots.slack.api import SlackRefusalError, explained
from core.errors import UnavailableError
from core.places import Place

log = logging.getLogger(__name__)

REACTION = "eyes"
# Slack lets an app add 50 in a minute but remove only this many, so further questions get none.
REACTIONS_PER_MINUTE = 20
REMOVAL_ATTEMPTS = 30
PAUSE_SECONDS = 20


def show_working(client: WebClient, place: Place) -> None:
    with explained():
        client.reactions_add(channel=place.channel_id, timestamp=place.message_id, name=REACTION)


def clear_working(client: WebClient, place: Place, attempts: int = REMOVAL_ATTEMPTS) -> None:
    """Later attempts are made apart from the job, which would hold up the thread's next question."""
    try:
        with suppress(SlackRefusalError), explained():
            client.reactions_remove(channel=place.channel_id, timestamp=place.message_id, name=REACTION)
    except UnavailableError as error:
        if attempts == 1:
            log.warning("The reaction to %s stays. %s", place.job_id, error)
            return
        later = Timer(error.retry_after or PAUSE_SECONDS, clear_working, (client, place, attempts - 1))
        later.daemon = True
        later.start()
