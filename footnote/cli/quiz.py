"""footnote quiz."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from string import ascii_uppercase
from typing import TYPE_CHECKING

import click

from footnote.cli.common import json_option, kb_option, open_app, tell

if TYPE_CHECKING:
    from core.schemas import QuizItem


@click.command()
@click.argument("words", metavar="[TOPIC]", nargs=-1)
@click.option("--count", type=int, metavar="N", help="How many questions: 5 by default, and at most 20.")
@click.option("--seed", type=int, metavar="N", help="The same number gives the same quiz.")
@kb_option
@json_option("QuizItem")
def quiz(words: tuple[str, ...], count: int | None, seed: int | None, kb_name: str, as_json: bool) -> None:
    """Take a quiz on a document, a section or a subject."""
    from core.language.text import counted
    from kb.study.requests import DEFAULT_COUNT

    app = open_app()
    count = DEFAULT_COUNT if count is None else count
    items = app.quiz_maker.make(app.knowledge_base(kb_name), " ".join(words), count, seed=seed)
    if len(items) < count:
        tell(f"The material gives only {counted(len(items), 'question')}.")
    if as_json:
        for item in items:
            click.echo(item.model_dump_json())
    elif sys.stdin.isatty() and sys.stdout.isatty():
        play(items)
    else:
        click.echo("\n\n".join(question_text(number, item) for number, item in enumerate(items, 1)))
        click.echo("\nAnswers\n")
        click.echo("\n".join(f"{number}. {answer_text(item)}" for number, item in enumerate(items, 1)))


def play(items: Sequence[QuizItem]) -> None:
    score = 0
    for number, item in enumerate(items, 1):
        click.echo(question_text(number, item))
        letters = click.Choice(ascii_uppercase[: len(item.options)], case_sensitive=False)
        letter = click.prompt("Your answer", type=letters, show_choices=False)
        is_right = item.options[ascii_uppercase.index(letter)] == item.answer
        score += is_right
        click.echo(f"{'Right:' if is_right else 'No, it is'} {answer_text(item)}\n")
    click.echo(f"You got {score} of {len(items)}.")


def question_text(number: int, item: QuizItem) -> str:
    options = (
        f"   {letter}) {option}" for letter, option in zip(ascii_uppercase, item.options, strict=False)
    )
    return "\n".join([f"{number}. {item.question}", *options])


def answer_text(item: QuizItem) -> str:
    from bots.replies.excerpts import excerpt_line
    from bots.replies.sources import whereabouts

    letter, citation = ascii_uppercase[item.options.index(item.answer)], item.citation
    source = f"{citation.source_document}{whereabouts(citation)}"
    return f"{letter}) {item.answer}\n   {source}: {excerpt_line(citation, 500)}"


COMMANDS = [quiz]
