"""footnote cards."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from core.errors import FootnoteError
from footnote.cli.common import json_option, kb_option, open_app, tell

if TYPE_CHECKING:
    from footnote.wiring import App
    from kb.flashcards import Deck

PERSON = "terminal:operator"


@click.command()
@click.argument("words", metavar="[TOPIC]", nargs=-1)
@click.option("--count", type=int, metavar="N", help="How many cards to add: 10 by default, and at most 20.")
@click.option(
    "--export", "file", type=click.Path(dir_okay=False, path_type=Path), help="Write the deck for Anki."
)
@kb_option
@json_option("Flashcard")
def cards(words: tuple[str, ...], count: int | None, file: Path | None, kb_name: str, as_json: bool) -> None:
    """Review your flashcards, or add some on a topic."""
    from core.language.text import counted
    from core.study import USUAL_CARDS
    from kb.flashcards import NO_CARDS, Deck

    app = open_app()
    deck = Deck(app.knowledge_base(kb_name), PERSON)
    if words or count is not None:
        items = deck.new_items(
            app.database, app.quiz_maker, " ".join(words), USUAL_CARDS if count is None else count
        )
        with app.database.write() as connection:
            deck.add_new(connection, items)
        tell(f"Added {counted(len(items), 'card')}.")
    with app.database.read() as connection:
        held, exported = deck.cards(connection), deck.for_anki(connection) if file else b""
    if not held:
        raise FootnoteError(f"{NO_CARDS} Add some with `footnote cards TOPIC`.")
    if file:
        try:
            file.write_bytes(exported)
        except OSError as error:
            raise FootnoteError(f"Can't write {file} ({error.strerror}).") from error
        tell(f"Wrote {counted(len(held), 'card')}. In Anki, choose File, then Import.")
    elif as_json or not sys.stdin.isatty():
        for card in held:
            click.echo(
                card.model_dump_json() if as_json else f"{card.due_at:%Y-%m-%d %H:%M} UTC  {card.question}"
            )
    else:
        _review(app, deck)


def _review(app: App, deck: Deck) -> None:
    from bots.replies.study import quoted_source
    from core import clock
    from core.schemas import EXCERPT_CHARS
    from footnote.terminal.output import terminal_text
    from kb.flashcards import Grade

    grades = {grade[0]: grade for grade in get_args(Grade)}
    while True:
        with app.database.read() as connection:
            card, _, _ = deck.first(connection)
        if card is None or card.due_at > clock.now():
            break
        click.secho(f"\n{card.question}", bold=True)
        click.prompt("Press Enter for the answer", default="", show_default=False, prompt_suffix="")
        click.echo(f"{card.answer}\n{terminal_text(quoted_source('', card.citation, EXCERPT_CHARS))}")
        key = click.prompt(
            "Again, hard, good or easy?", type=click.Choice(list(grades), case_sensitive=False)
        )
        with app.database.write() as connection:
            deck.review(connection, card.id, grades[key])
    tell(
        "Nothing more is due."
        + (f" The next card is due at {card.due_at:%Y-%m-%d %H:%M} UTC." if card else "")
    )


COMMANDS = [cards]
