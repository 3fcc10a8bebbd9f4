import json

import pytest

from core.errors import GuidanceError
from core.store import chunks
from kb.study.requests import quiz_request
from tests.helpers import add_file
from tests.standins.openai import OpenAIStandIn

LECTURE = """\
# Lecture 4: Cells

## Announcements

- The midterm is an exam that covers chapters one to four, on Friday in Room 12.

## Transport

- Diffusion: the spread of particles from a crowded region to an emptier one
- Osmosis: the movement of water across a membrane towards a stronger solution
- Endocytosis: the swallowing of a large particle by folding the membrane around it
- Next week: something completely different and exciting

Endocytosis, also called engulfment, needs energy. Engulfment is a slow process in the cells of cold tissue.

## Parts

A ribosome is a tiny machine that builds proteins from amino acids.
A lysosome is a sac of enzymes that digests worn-out material.
A vacuole is a store that holds the sap of a plant.
The nucleus is the structure shown in the figure above, which holds the genes.
Its volume $\\frac$ is broken LaTeX.
A chloroplast is a green plastid that is full of chlorophyll.

## True or false

A vacuole is a motor that drives the tail of a swimming bacterium.
"""
HANDBOOK = """\
# Handbook

## Expenses

Receipts must reach the finance office within 30 days of a purchase.

## Leave

Staff must ask for unpaid leave at least 14 days in advance. Probation lasts 90 days for new hires.
Borrowed laptops and phones must be handed back after 7 days at most.

## Allowances

| City | Hotel limit | Checked |
|---|---|---|
| Oslo | $210 | 3 |
| Lima | $120 | 4 |
| Pune | $90 | 5 |
| Riga | ask Ana | 6 |
"""


def all_items(app, topic):
    kb, items = app.knowledge_base("default"), []
    while True:
        asked = [item.question for item in items]
        made = app.quiz_maker.make(kb, topic, 20, seed=len(items), avoid=asked)
        if made[0].question in asked:
            return items
        items += made


def test_a_lecture_is_asked_about_where_it_teaches_and_stands_alone(app):
    add_file(app, "cells.md", LECTURE)
    items = all_items(app, "lecture 4")

    by_answer = {item.answer: item for item in items}
    assert {"Diffusion", "Osmosis", "Endocytosis", "Ribosome", "Lysosome", "Vacuole"} <= by_answer.keys()
    assert by_answer["Ribosome"].question == (
        "Fill in the blank: A(n) _____ is a tiny machine that builds proteins from amino acids."
    )
    assert "Engulfment" not in by_answer["Endocytosis"].options
    for unfit in ("midterm", "exciting", "figure", "chlorophyll", "motor"):
        assert not [item for item in items if unfit in item.citation.excerpt]
    with app.database.read() as connection:
        for item in items:
            [cited] = chunks.by_id(connection, [item.citation.chunk_id])
            assert item.citation.excerpt in cited.passage.content
            assert item.options.count(item.answer) == 1
            assert len(set(item.options)) in (3, 4)
    assert len({item.options.index(item.answer) for item in items}) > 1


def test_a_narrow_topic_takes_its_wrong_options_from_around_it(app):
    rocks = [
        "Granite is a coarse rock that cooled slowly underground.",
        "Basalt is a fine rock that cooled quickly from lava.",
        "Marble is a rock that formed from limestone under great heat.",
    ]
    add_file(app, "rocks.md", "\n\n".join(["# Rocks", *rocks]))
    items = app.quiz_maker.make(app.knowledge_base("default"), "basalt", 5)

    assert items[0].citation.excerpt == rocks[1]
    assert sorted(items[0].options) == ["Basalt", "Granite", "Marble"]


def test_a_handbook_is_asked_about_its_rules_with_options_of_one_type(app):
    add_file(app, "handbook.md", HANDBOOK)
    by_answer = {item.answer: item for item in all_items(app, "")}

    assert by_answer.keys() == {"30", "14", "90", "7", "$210", "$120", "$90"}
    assert by_answer["30"].options == ["7", "14", "30", "90"]
    assert "Expenses" in by_answer["30"].question
    assert sorted(by_answer["$120"].options) == ["$120", "$210", "$90"]


def test_a_topic_that_gives_no_quiz_is_told_what_would(app):
    for name, text in {"a/week 2.md": "Bring a pen.", "b/week 2.md": "Bring a lamp."}.items():
        add_file(app, name, text)
    add_file(app, "cells.md", LECTURE, kb="other")
    kb = app.knowledge_base("default")

    for topic, count, told in [
        ("osmosis", 5, "nothing on “osmosis”; name a document"),
        ("week 2", 5, "name one of them: a/week 2.md; b/week 2.md"),
        ("", 5, "too little"),
        ("", 21, "from 1 to 20"),
    ]:
        with pytest.raises(GuidanceError, match=told):
            app.quiz_maker.make(kb, topic, count)


def test_only_a_chat_models_items_that_the_source_bears_out_are_asked(env, make_app):
    def item(question, answer, wrong, statement, quote):
        fields = {"question": question, "answer": answer, "wrong": wrong, "statement": statement}
        return {"passage": 1, "quote": quote, **fields}

    builds = "A ribosome is a tiny machine that builds proteins from amino acids."
    digests = "A lysosome is a sac of enzymes that digests worn-out material."
    holds = "A vacuole is a store that holds the sap of a plant."
    written = [
        item(
            "What does a lysosome digest?",
            "fresh sugar",
            ["salt", "light"],
            "A lysosome digests fresh sugar.",
            digests,
        ),
        item(
            "What does a vacuole hold?",
            "the sap",
            ["the plant's sap", "genes"],
            "A vacuole holds the sap.",
            holds,
        ),
        item(
            "What does a ribosome build?",
            "proteins",
            ["fats", "sugars"],
            "A ribosome builds proteins.",
            builds,
        ),
    ]
    with OpenAIStandIn() as server:
        env.update(server.env)
        app = make_app()
        add_file(app, "cells.md", LECTURE)
        kb = app.knowledge_base("default")
        server.queue(json.dumps({"items": written}).replace('"}', '",}'))
        first, *others = app.quiz_maker.make(kb, "cells.md", 3)
        server.out_of_quota = True
        without = app.quiz_maker.make(kb, "cells.md", 3)

    assert (first.question, first.answer, first.citation.excerpt) == (
        written[2]["question"],
        "Proteins",
        builds,
    )
    assert len(others) == 2
    assert not {each.question for each in others} & {each["question"] for each in written}
    assert len(without) == 3


def test_the_command_prints_items_or_a_sheet_with_its_answers(course, footnote):
    lines = footnote("quiz", "--count", 3, "--seed", 1, "--json").stdout.splitlines()
    items = [json.loads(line) for line in lines]
    assert [set(item) for item in items] == [{"question", "options", "answer", "citation"}] * 3

    questions, answers = footnote("quiz", "--count", 3, "--seed", 1).stdout.split("\nAnswers\n")
    assert f"3. {items[2]['question']}" in questions
    assert f") {items[2]['answer']}\n   {items[2]['citation']['source_document']}" in answers


@pytest.mark.parametrize(
    ("text", "request_"),
    [
        ("quiz me on recursion", ("recursion", None)),
        ("give us 5 questions about lecture 3", ("lecture 3", 5)),
        ("Test me!", ("", None)),
        ("can u make a quiz on the leave policy?", ("the leave policy", None)),
        ("hey, quiz us on lecture 3, ten questions please", ("lecture 3", 10)),
        ("when is the quiz on recursion?", None),
        ("a quiz on friday, is it graded?", None),
        ("can I do the quiz late", None),
        ("I need a question about hw3 answered", None),
        ("test my code", None),
    ],
)
def test_a_request_for_a_quiz_is_told_from_a_question_about_one(text, request_):
    assert quiz_request(text) == request_
