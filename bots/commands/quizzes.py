"""The buttons of a quiz."""

from bots.commands.context import (
    STALE_BUTTON,
    Caller,
    CommandServices,
    Errand,
    Screen,
    current_kb,
    id_from,
    is_admin,
    number_from,
    said,
)
from bots.replies.paragraphs import bold, line, note
from bots.replies.study import letter, opening_button, quoted_source
from core import clock
from core.errors import FootnoteError
from core.schemas import EXCERPT_CHARS
from core.store import quizzes
from core.store.quizzes import Quiz
from kb.flashcards import Deck


def pick(services: CommandServices, caller: Caller, argument: str) -> Screen | Errand:
    quiz_id, _, rest = argument.partition(":")
    number, choice = map(number_from, rest.partition(":")[::2])
    quiz, person, name = _quiz_here(services, caller, quiz_id), caller.place.user, caller.display_name()
    deck = Deck(current_kb(services, caller), person)
    with services.database.write() as connection:
        if not (stored := quizzes.items_of(connection, quiz).get(number)):
            return said("That question's source has been changed or removed, so it no longer counts.")
        item = stored.item
        if choice >= len(item.options):
            raise FootnoteError(STALE_BUTTON)
        right = item.options.index(item.answer)
        earlier = None
        if quiz.is_open:
            earlier = quizzes.answer(
                connection, quiz, number, person, name or "someone", choice, is_right=choice == right
            )
        if is_missed := choice != right and earlier is None:
            deck.add(connection, stored.id, item.question)
        score, answered = quizzes.tally_of(connection, quiz, person)
    if earlier is not None:
        verdict = f"You have answered question {number} already, with {letter(earlier)}. The answer is "
    else:
        verdict = (
            f"✅ {letter(choice)} is right for question {number}: "
            if choice == right
            else f"❌ Not {letter(choice)}. The answer to question {number} is "
        )
    answer = item.answer if earlier is None and choice == right else f"{letter(right)}. {item.answer}"
    standing = (
        f"You have {score} of {answered} right."
        if quiz.is_open
        else "The quiz has ended, so this is not counted."
    )
    screen = Screen(
        [
            line(verdict, bold(answer)),
            *quoted_source("", item.citation, EXCERPT_CHARS),
            note(standing + " This one is now in your flashcards: /cards" * is_missed),
        ],
        [opening_button("Open the source", item.citation)],
    )
    is_alone_and_done = caller.place.direct and quiz.is_open and answered == quiz.count
    return Errand([quiz.step(None, clock.now())], screen) if is_alone_and_done else screen


def finish(services: CommandServices, caller: Caller, quiz_id: str) -> Screen | Errand:
    quiz = _quiz_here(services, caller, quiz_id)
    if not quiz.is_open:
        return said("That quiz has ended already.")
    if quiz.starter != caller.place.user and not is_admin(services, caller):
        raise FootnoteError("Only whoever started the quiz, or an admin, can end it.")
    return Errand([quiz.step(None, clock.now())], said("I'm posting the scores."))


def _quiz_here(services: CommandServices, caller: Caller, quiz_id: str) -> Quiz:
    with services.database.read() as connection:
        quiz = quizzes.get(connection, id_from(quiz_id))
    here = (caller.place.workspace, caller.place.channel_id)
    if quiz is None or (quiz.place.workspace, quiz.place.channel_id) != here:
        raise FootnoteError("That quiz has been erased, or doesn't belong here; /quiz starts a new one.")
    if quiz.kb_id not in (layer.id for layer in current_kb(services, caller).layers):
        raise FootnoteError("This channel now uses another knowledge base; /quiz starts a new quiz.")
    return quiz
