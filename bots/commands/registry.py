"""The list of /kb commands, from which each platform's form of them and the help are made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from bots.commands import (
    answers,
    appointing,
    calendar,
    cards,
    documents,
    feedback,
    following,
    gaps,
    handing_off,
    knowledge_bases,
    links,
    offers,
    originals,
    quizzes,
    reports,
    sections,
    teaching,
    versions,
)
from bots.commands.context import STALE_BUTTON, Caller, CommandServices, Pressed, Result, Screen, said
from bots.commands.destinations import EVERYONE
from bots.replies.paragraphs import TextRun, item, line, note
from core.errors import FootnoteError
from core.language.text import clean, shorten
from core.scope import check_welcome

Suggest = Callable[[CommandServices, Caller, str], dict[str, str]]


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    description: str
    required: bool = True
    choices: tuple[str, ...] = ()
    suggest: Suggest | None = None
    is_person: bool = False  # or a role


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    summary: str
    run: Callable[..., Result]  # takes the services, the caller, and the parameters by name
    parameters: tuple[Parameter, ...] = ()

    @property
    def takes_people(self) -> bool:
        return any(parameter.is_person for parameter in self.parameters)

    @property
    def usage(self) -> str:
        forms = [("|".join(p.choices) or p.name.upper(), p.required) for p in self.parameters]
        return " ".join([self.name, *(form if required else f"[{form}]" for form, required in forms)])


def _help(_services: CommandServices, caller: Caller) -> Screen:
    entries = [
        item(TextRun(f"{caller.prefix} {c.usage}", code=True), f": {c.summary}") for c in COMMANDS.values()
    ]
    asking = "To ask, mention me or use /ask. See also /summary, /quiz, /cards, /due and /define."
    return Screen([line("Commands:"), *entries, *([] if caller.is_operator else [note(asking)])])


def _choice(name: str, description: str, *choices: str) -> tuple[Parameter]:
    return (Parameter(name, description, choices=choices),)


_AUDIENCE = Parameter("audience", "In a private channel: share it beyond it", False, choices=(EVERYONE,))
_CRAWL = Parameter("links", "Crawl the pages and files under the address too", False, choices=("crawl",))
_APPOINTING = (
    Parameter("action", "What to do", False, choices=("list", "add", "remove")),
    Parameter("who", "A person or a role", False, is_person=True),
)
_ALL = (
    Command("upload", "Add files to this channel's knowledge base", documents.ask_for_files, (_AUDIENCE,)),
    Command(
        "add",
        "Add a web page, a site, a sitemap or a calendar",
        documents.add_source,
        (Parameter("address", "Its address"), _CRAWL, _AUDIENCE),
    ),
    Command(
        "follow",
        "Answer from this channel's messages",
        following.follow,
        (
            Parameter("what", "Which of them", False, choices=(*following.CHOICES, following.ALL)),
            Parameter("setting", "On or off", False, choices=("on", "off")),
        ),
    ),
    Command("sync", "Read the added sites and folders again", documents.sync),
    Command(
        "list", "Show the documents", documents.list_documents, (Parameter("page", "Page number", False),)
    ),
    Command(
        "remove",
        "Remove a document",
        documents.ask_to_remove,
        (Parameter("name", "The document", suggest=documents.suggest_documents),),
    ),
    Command(
        "restore",
        "Bring back a replaced file or answer",
        versions.list_versions,
        (Parameter("page", "Page number", False),),
    ),
    Command("gaps", "Show what I couldn't answer, most asked first", gaps.request_report),
    Command(
        "links",
        "Show or undo the links from gaps to sections",
        links.list_links,
        (Parameter("page", "Page number", False),),
    ),
    Command(
        "teach",
        "Write the answer to a question",
        teaching.open_new,
        (Parameter("question", "The question", False),),
    ),
    Command(
        "answers",
        "Show, edit or remove taught answers",
        answers.manage_answers,
        (
            Parameter("action", "What to do", False, choices=("list", "edit", "remove")),
            Parameter("number", "Of the answer, or of the list's page", False),
        ),
    ),
    Command("helpers", "Set whom “Ask a human” pings", appointing.manage_helpers, _APPOINTING),
    Command("create", "Make a new knowledge base", knowledge_bases.create, (Parameter("name", "Its name"),)),
    Command(
        "use",
        "Choose this channel's knowledge base",
        knowledge_bases.use,
        (
            Parameter(
                "name",
                "The knowledge base, or “staff + default” for two",
                False,
                suggest=knowledge_bases.suggest_bases,
            ),
        ),
    ),
    Command(
        "delete",
        "Delete a knowledge base",
        knowledge_bases.ask_to_delete,
        (Parameter("name", "The knowledge base", suggest=knowledge_bases.suggest_bases),),
    ),
    Command(
        "auto",
        "Answer new questions here unprompted",
        knowledge_bases.auto,
        _choice("setting", "On or off", "on", "off"),
    ),
    Command(
        "refusal",
        "Set how sure an answer has to be",
        knowledge_bases.refusal,
        _choice("level", "Strict refuses more often", "loose", "normal", "strict"),
    ),
    Command(
        "language",
        "Search in English only, or across languages",
        knowledge_bases.language,
        _choice("setting", "Auto follows the documents", "auto", "english", "multi"),
    ),
    Command(
        "timezone",
        "Show or set the time zone of the dates",
        calendar.time_zone,
        (Parameter("zone", "Such as Berlin or America/New_York", False),),
    ),
    Command(
        "weekly",
        "Post what is coming up, or send you a digest",
        calendar.switch_weekly,
        (*_choice("what", "Which of them", "post", "digest"), *_choice("setting", "On or off", "on", "off")),
    ),
    Command("admins", "Show, appoint or dismiss admins", appointing.manage_admins, _APPOINTING),
    Command("log", "Show who changed what", appointing.show_log),
    Command("stats", "Count documents and questions", reports.show_stats),
    Command("status", "Show the settings and the queue", reports.show_status),
    Command("help", "Show the commands", _help),
)
COMMANDS = {command.name: command for command in _ALL}

Press = Callable[[CommandServices, Caller, str], Pressed]
# These stand under an answer or a status, which stays as it is. Any other button's screen makes way.
_UNDER_REPLIES: dict[str, Press] = {
    "helpful": partial(feedback.vote, helpful=True),
    "unhelpful": partial(feedback.vote, helpful=False),
    "sources": sections.show_sources,
    "human": handing_off.ask_a_human,
    "release": partial(feedback.release, released=True),
    "pick": quizzes.pick,
    "finish": quizzes.finish,
    "open": sections.open_section,
    "page": originals.send_page,
    "file": originals.send_original,
    "closed": gaps.review_closed,
    "replace": versions.replace_resembled,
    "both": versions.keep_both,
    "undo": versions.restore,
}
_OPENING_FORMS: dict[str, Press] = {"teach": gaps.teach, "edit": answers.edit, "accept": offers.review}
_PRESSES: dict[str, Press] = {
    **_UNDER_REPLIES,
    **_OPENING_FORMS,
    "consent": handing_off.ask_a_human,
    "gaps": gaps.show_page,
    "section": sections.turn_page,
    "choices": links.show_choices,
    "link": links.link,
    "links": links.list_links,
    "unlink": links.undo,
    "dismiss": gaps.dismiss,
    "leaf": sections.open_section,
    "card": cards.next_card,
    "flip": cards.flip,
    "grade": cards.grade,
    "discard": cards.discard,
    "offers": offers.list_offers,
    "decline": offers.decline,
    "reopen": gaps.reopen,
    "withhold": partial(feedback.release, released=False),
    "versions": versions.list_versions,
    "restore": versions.restore,
    "shred": versions.ask_to_erase,
    "erase": versions.erase,
    "review": gaps.review_closed,
    "post": gaps.post_answers,
    "answers": answers.list_answers,
    "drop": answers.ask_to_remove,
    "unteach": answers.remove,
    "keep": following.keep,
    "list": documents.list_documents,
    "remove": documents.remove,
    "delete": knowledge_bases.delete,
    "cancel": lambda _services, _caller, _argument: said("Nothing was changed."),
}
_OF_A_QUESTION = (
    "helpful",
    "unhelpful",
    "sources",
    "section",
    "human",
    "consent",
    "release",
    "withhold",
    "cancel",
)


def run(services: CommandServices, caller: Caller, name: str, arguments: dict[str, str]) -> Result:
    check_welcome(caller.place, services.settings)
    command = _command(caller, name)
    given = {}
    for parameter in command.parameters:
        value = clean(arguments.get(parameter.name, "")).strip()
        value = value.lower() if parameter.choices else value
        if (value and parameter.choices and value not in parameter.choices) or (
            parameter.required and not value
        ):
            raise FootnoteError(f"Type it like this: {caller.prefix} {command.usage}")
        if value:
            given[parameter.name] = value
    return command.run(services, caller, **given)


def run_words(services: CommandServices, caller: Caller, words: Sequence[str]) -> Result:
    """A command as it is typed in Slack or the terminal. Its last parameter takes all the remaining words."""
    name, *rest = words or ["help"]
    names, switches = [], {}
    for parameter in _command(caller, name.lower()).parameters:
        # A word such as "crawl" may stand anywhere, also as "--crawl", or as a phone mends that.
        is_switch = len(parameter.choices) == 1
        if typed := [word for word in rest if is_switch and word.lstrip("-—").lower() in parameter.choices]:
            switches[parameter.name] = parameter.choices[0]
            rest.remove(typed[0])
        else:
            names.append(parameter.name)
    values = [*rest[: len(names) - 1], " ".join(rest[len(names) - 1 :])] if names else []
    return run(services, caller, name.lower(), dict(zip(names, values, strict=False)) | switches)


def press(services: CommandServices, caller: Caller, action: str) -> Pressed:
    """Each handler checks the caller and the scope again, since either may have changed."""
    name, _, argument = action.partition(":")
    if name not in _PRESSES:
        raise FootnoteError(STALE_BUTTON)
    # A reply that had to come as a direct message is checked against the channel that it was asked in.
    if name not in _OF_A_QUESTION:
        check_welcome(caller.place, services.settings)
    return _PRESSES[name](services, caller, argument)


def replaces_its_screen(action: str) -> bool:
    return action.partition(":")[0] not in _UNDER_REPLIES


def opens_form(action: str) -> bool:
    return action.partition(":")[0] in _OPENING_FORMS


def _command(caller: Caller, name: str) -> Command:
    if name not in COMMANDS:
        raise FootnoteError(f"There is no command “{shorten(name, 40)}”; {caller.prefix} help lists them.")
    return COMMANDS[name]
