"""Slack's slash commands and buttons."""

import re
from functools import partial

from slack_bolt import App

from bots import phrases
from bots.commands import defining, registry
from bots.commands.context import AskForFiles, Caller, Errand, Screen, check_askable
from bots.commands.forms import Form
from bots.commands.slash import SLASHES, Slash, topic_and_count
from bots.listening import typed_request
from bots.slack import blocks, modals
from bots.slack.callers import Body, SlackServices, listener, show, thread_of
from bots.slack.directory import Channel
from bots.slack.replier import NOT_A_MEMBER, SlackReplier
from bots.slack.text import typed_text
from core import clock
from core.jobs import Follow, Job, Question, ReportGaps, Say, Task
from core.outcomes import Notice

# Slack's commands have no options. A phone may turn the two hyphens into a dash.
_PRIVATELY = re.compile(r"^(?P<dashes>--|—|–)?private(?P<mark>ly\b[:,]?|[:,]|\b)\s*", re.IGNORECASE)

# The commands and buttons that decide by the kind of channel who can ask about something.
_ADDING = ("upload", "add", "follow", "use", "keep")

# An acknowledgement's text can't be replaced or deleted, so it says something that stays true.
ASKED_PRIVATELY = "Got it. Only you will see the answer."
TASK_STARTED = "Got it. I'll tell you here how it went."
REPORT_STARTED = "Got it. Only you will see the gaps."


class Interactions:
    def __init__(self, slack: SlackServices) -> None:
        self._slack = slack
        self._services = slack.services
        self._directory = slack.directory

    def register(self, app: App) -> None:
        # Another app may own /ask, so an admin can rename these as long as the ending stays.
        app.command(re.compile("ask$"))(listener(self._ask))
        app.command(re.compile("kb$"))(listener(self._kb))
        app.command(re.compile("define$"))(listener(self._define))
        for slash in SLASHES.values():
            app.command(re.compile(f"{slash.name}$"))(listener(partial(self._study, slash)))
        app.action(re.compile(f"^{blocks.ACTION_PREFIX}"))(listener(self._press))

    def _ask(self, body: Body) -> str | None:
        text, private = _without_private(typed_text(body["text"], self._directory.bot_user_id))
        return self._submit(
            body, self._directory.channel(body["channel_id"]), typed_request(text), private=private
        )

    def _study(self, slash: Slash, body: Body) -> str | None:
        text, private = typed_text(body["text"], self._directory.bot_user_id), not slash.is_public
        # "/quiz private methods" names a topic.
        if (bare := _PRIVATELY.match(text)) and (slash.may_be_private or bare["dashes"]):
            text, private = text[bare.end() :], True
        text, count = topic_and_count(text) if slash.takes_count else (text, None)
        channel = self._directory.channel(body["channel_id"])
        match slash.run(self._services, self._commander(body, channel, "private"), text, count):
            case Question() as question:
                return self._submit(body, channel, question, private=private)
            case Errand() as errand:
                errand.start(self._slack.queue, partial(show, body))
            case Screen() as screen:
                show(body, screen)
        return None

    def _submit(self, body: Body, channel: Channel, request: Question | Say, *, private: bool) -> str | None:
        if body["channel_id"].startswith("D") and channel.known and not private:
            self._slack.submit(self._commander(body, channel, "direct"), request)
            return None
        # Nobody else needs to see the help, and a channel that Slack won't describe may be a shared one.
        if private or not isinstance(request, Question) or not channel.known:
            self._slack.submit(self._commander(body, channel, "private"), request)
            return None if not isinstance(request, Question) else ASKED_PRIVATELY if private else NOT_A_MEMBER
        caller = self._commander(body, channel, "command")
        check_askable(self._services, caller, request)
        job = Job(place=caller.place, asked_at=clock.now(), request=request)
        self._slack.queue.submit(job, lambda: SlackReplier(self._slack.client).begin(job, Notice(), None))
        return None

    def _kb(self, body: Body) -> str | None:
        words = body["text"].split()
        command = registry.COMMANDS.get(words[0].lower()) if words else None
        channel = self._directory.channel(body["channel_id"], anew=bool(command and command.name in _ADDING))
        caller = self._commander(body, channel, "private")
        # Only a command on people wants Slack's tags as they are.
        if not (command and command.takes_people):
            words = typed_text(body["text"], "", keep_addresses=True).split()
        match registry.run_words(self._services, caller, words):
            case AskForFiles(kb, for_everyone):
                kb_id = str(kb.id) if kb else None
                opened = modals.Opened(
                    body["channel_id"], body["response_url"], None, kb_id, "", for_everyone
                )
                stays_here = caller.place.private_channel and not for_everyone
                self._slack.open(body, modals.upload(opened, None if stays_here or not kb else kb.name))
            case Task() as task:
                self._slack.submit(caller, task)
                return TASK_STARTED
            case Follow() as follow:
                self._slack.submit(self._commander(body, channel, "command"), follow)
                return TASK_STARTED
            case ReportGaps() as report:
                self._slack.submit(caller, report)
                return REPORT_STARTED
            case Form() as form:
                self._open_form(body, caller, form)
            case Screen() as screen:
                show(body, screen)
        return None

    def _define(self, body: Body) -> None:
        term = typed_text(body["text"], self._directory.bot_user_id)
        caller = self._commander(body, self._directory.channel(body["channel_id"]), "private")
        show(body, defining.define(self._services, caller, term))

    def _press(self, body: Body) -> None:
        fields = {"route": "private", "token": body["response_url"], "thread_id": thread_of(body)}
        action = body["actions"][0]["value"]
        caller = self._slack.caller(
            body, body["channel"]["id"], fields, anew=action.partition(":")[0] in _ADDING
        )
        match registry.press(self._services, caller, action):
            case Form() as form:
                self._open_form(body, caller, form)
            case Errand() as errand:
                errand.start(self._slack.queue, partial(show, body))
            case Screen() as screen:
                show(body, screen)

    def _open_form(self, body: Body, caller: Caller, form: Form) -> None:
        opened = modals.Opened(caller.place.channel_id, body["response_url"], caller.place.thread_id)
        self._slack.open(body, modals.human_answer(opened, form, self._services.settings.limits))

    def _commander(self, body: Body, channel: Channel, route: str) -> Caller:
        where = {"channel_id": body["channel_id"], "token": body["response_url"]}
        return self._slack.caller_in(channel, body, route=route, **where)


def _without_private(text: str) -> tuple[str, bool]:
    """In "private repos allowed?" the word may be meant either way, so it is kept, and obeyed too."""
    if not (match := _PRIVATELY.match(text)):
        return text, False
    rest = text[match.end() :]
    is_option = (
        match["dashes"] or match["mark"] or phrases.starts_like_question(rest) or phrases.is_reset(rest)
    )
    return rest if is_option or not rest else text, True
