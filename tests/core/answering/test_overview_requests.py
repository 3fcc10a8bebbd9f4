"""What is taken for a request about a whole document or a thread, and a thread's summary. No models."""

import pytest

from core.answering.overview.requests import (
    asks_about_the_course,
    asks_for_documents,
    asks_for_thread_summary,
    summary_request,
)
from core.answering.overview.threads import Post, summarise_thread
from core.errors import GuidanceError


def test_a_request_for_a_summary_gives_its_subject():
    subjects = {
        "Summarise lecture 3": "lecture 3",
        "hey, could you sumarize chapter four for me please?": "chapter four",
        "TL;DR of the leave policy": "the leave policy",
        "can u give me a quick recap of week 2": "week 2",
        "what are the key points of notes.pdf?": "notes.pdf",
        "whats lecture 3 about": "lecture 3",
        "missed lec 5, tldr?": "lec 5",
        "rundown of how reviews work": "reviews",
        "sum it up": "",
        "ช่วยสรุปบทที่ 3 ให้หน่อยครับ": "บทที่ 3",
    }
    assert {text: summary_request(text).subject for text in subjects} == subjects


def test_a_question_that_only_has_such_a_word_is_none():
    for text in [
        "When is the summary due?",
        "How long should the summary of the reading be?",
        "Summary of the reading: when is it due?",
        "Do I have to summarise every chapter?",
        "what documents do I need for a visa?",
        "Which files do I submit?",
        "what does the course cost?",
        "สรุปว่าสอบวันไหน",
    ]:
        assert not (summary_request(text) or asks_for_documents(text) or asks_about_the_course(text)), text


def test_a_thread_is_told_from_a_document():
    assert all(map(asks_for_thread_summary, ["summarize this thread pls", "tldr of the convo", "สรุปเธรดนี้"]))
    assert not any(
        map(asks_for_thread_summary, ["summarise the lecture on threads", "summarise the discussion"])
    )


def test_a_threads_summary_keeps_the_opening_and_the_last_word_and_drops_chatter():
    said = [
        ("Ana", "When should we meet to revise for the midterm?"),
        ("Ben", "lol good question"),
        ("Ben", "Let's meet on Tuesday at 5 in the library."),
        ("Cy", "ok thanks! :tada:"),
        ("Cy", "> Let's meet on Tuesday\nThe library is closed then, so we moved it to Wednesday at 6."),
        ("Ana", "summarise this thread"),
    ]
    posts = [Post(author, text, f"https://chat.test/{n}") for n, (author, text) in enumerate(said)]
    points = summarise_thread(posts)
    assert [(point.author, point.url[-1]) for point in points] == [("Ana", "0"), ("Ben", "2"), ("Cy", "4")]
    assert points[-1].text == "The library is closed then, so we moved it to Wednesday at 6."
    with pytest.raises(GuidanceError, match="too little"):
        summarise_thread(posts[3:4])
