import click

from footnote.terminal.output import answer_text
from tests.helpers import ask


def test_a_terminal_shows_the_words_that_answer_in_bold(course):
    text = answer_text(ask(course, "Who invented merge sort?"))
    assert click.style("John von Neumann", bold=True) in text
    assert "It was invented by John von Neumann in 1945." in click.unstyle(text)
