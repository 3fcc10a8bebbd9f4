"""Summaries, and what there is to read."""

import json
import re

from bots.discord.content import fits
from bots.replies.layout import lay_out
from core.answering.overview import targets
from core.outcomes import Reply
from tests.helpers import add_file, ask

LECTURE = """\
# Lecture 3

## Announcements

- Homework 2 is due on Monday night, and you may work with a partner.

## Stacks (10 min)

In this lecture we will look at stacks and what stacks are for. A stack is a collection from which the \
newest item is removed first. This is shown in the figure below.

```python
stack.append("A stack is a list in this code")
```

## True/False

1. A stack always removes the oldest of its items first.

## Queues

- Oldest item leaves first
- Used for print jobs

## Queues (cont.)

Let's take a short break here before we go on.
"""
LEAVE = """\
# Benefits

## Sick leave

Employees get ten days of paid sick leave each year.

## Parental leave

Parents get sixteen weeks of paid leave after a birth or an adoption.
"""


def test_a_name_a_number_or_a_title_finds_its_documents(app):
    for filename, text in {
        "03_stacks.md": LECTURE,
        "Lec04-part1.md": "Trees have a root.",
        "Lec04-part2.md": "Heaps are trees.",
        "bio/week2/slides.md": "Cells divide.",
        "bio/week2/reading.md": "Cells grow.",
        "bio/lab1.md": "Wear gloves.",
        "chem/lab1.md": "Wear goggles.",
        "book.md": "# Chapter 1: Sets\n\nA set has members.\n\n# Chapter 4: Graphs\n\nA graph has edges.",
    }.items():
        add_file(app, filename, text)
    meant = {
        "the third lectrue": ["03_stacks.md"],
        "lecture 4": ["Lec04-part1.md, Lec04-part2.md"],
        "lectures 3-4": ["03_stacks.md, Lec04-part1.md, Lec04-part2.md"],
        "week 2 notes": ["bio/week2/reading.md, bio/week2/slides.md"],
        "lab 1": ["bio/lab1.md", "chem/lab1.md"],
        "chem lab 1": ["chem/lab1.md"],
        "chapter four": ["book.md › Chapter 4: Graphs"],
        "chapter 1": ["book.md › Chapter 1: Sets"],
        "BOOK.md": ["book.md"],
        "lecture 2": [],
        "week 3": [],
    }
    kb = app.knowledge_base("default")
    with app.database.read() as connection:
        assert {words: [t.name for t in targets.find(connection, kb, words)] for words in meant} == meant


def test_a_summary_has_a_cited_line_for_each_section_and_none_for_the_asides(app):
    add_file(app, "03_stacks.md", LECTURE)
    add_file(app, "04_trees.md", "# Lecture 4: Trees\n\nA tree is a graph that has one root and no cycles.")
    response = ask(app, "what is lecture 3 about?", "thread")
    assert response.answer.splitlines()[2:] == [
        "> - **Stacks**: A stack is a collection from which the newest item is removed first [1].",
        "> - **Queues**: Oldest item leaves first; Used for print jobs [2].",
    ]
    assert all(citation.excerpt in LECTURE for citation in response.citations)
    assert "one root" in ask(app, "and lecture 4?", "thread").answer
    assert "“summarise lecture 3”" in ask(app, "summarise lecture 9").error
    assert (
        "**Lecture 3**: Stacks; Queues [1]\n- **Lecture 4**: Trees"
        in ask(app, "What does the course cover?").answer
    )
    listed = ask(app, "what documents do you have?")
    assert [citation.source_document for citation in listed.citations] == ["03_stacks.md", "04_trees.md"]


def test_when_several_fit_it_asks_which_and_takes_a_number_or_a_name(app):
    add_file(app, "benefits.md", LEAVE)
    asking = ask(app, "tl;dr of the leave policy", "thread")
    assert asking.answer.startswith("Which one")
    assert [citation.section_heading for citation in asking.citations] == ["Sick leave", "Parental leave"]
    for reply, holds in [("the second one", "sixteen weeks"), ("sick", "ten days")]:
        answer = ask(app, reply, "thread").answer
        assert answer.startswith("**Summary of") and holds in answer
    assert not ask(app, "How many sick days do I get?", "thread").answer.startswith("**Summary")
    assert ask(app, "summarise that document", "thread").answer.startswith("**Summary of Benefits")


def test_a_long_document_is_covered_from_start_to_end_in_one_message(app):
    def rule(n):
        return f"Rule {n} says the key_{n} of *store room {n}* must be signed for at the desk by noon."

    add_file(app, "headed.md", "".join(f"## Room {n}\n\n{rule(n)}\n\n" for n in range(100, 160)))
    add_file(app, "plain.txt", "\n\n".join(map(rule, range(100, 160))))
    for name in ("headed.md", "plain.txt"):
        response = ask(app, f"summarise {name}")
        numbers = [int(number) for number in re.findall(r"Rule (\d+)", response.answer)]
        assert numbers == sorted(numbers) and len(numbers) >= 8 and numbers[0] < 112 and numbers[-1] > 147
        assert fits(lay_out(Reply(response=response)))


def test_a_chat_models_line_is_checked_and_a_false_one_stays_quoted(chat_server, make_app):
    app = make_app()
    add_file(app, "benefits.md", LEAVE)
    claims = [
        {
            "passage": 1,
            "quote": "ten days of paid sick leave",
            "text": "Employees get ten days of paid sick leave.",
        },
        {"passage": 2, "quote": "sixteen weeks of paid leave", "text": "Parents get 26 weeks of paid leave."},
    ]
    chat_server.queue(json.dumps({"claims": claims}))
    answer = ask(app, "summarise benefits").answer
    assert "sick leave [1]." in answer and "sixteen weeks" in answer and "26" not in answer
    chat_server.retire("gpt-6-luna")
    response = ask(app, "recap of benefits.md")
    assert response.degraded_mode and "each year [1]" in response.answer
