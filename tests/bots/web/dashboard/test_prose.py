from bots.replies.paragraphs import TextRun
from bots.web.dashboard.prose import Excerpted, excerpted, with_markers


def test_only_markers_of_real_citations_become_numbers():
    pieces = list(with_markers(TextRun("items[1] is due [1][2], not [3]."), 2))
    assert pieces[:3] == [TextRun("items[1] is due "), 1, 2]
    assert "".join(piece.text for piece in pieces[3:]) == ", not [3]."
    assert list(with_markers(TextRun("[1]", code=True), 2)) == [TextRun("[1]", code=True)]


def test_an_excerpt_is_marked_across_paragraphs_and_code():
    assert excerpted("Before.\nRun this:\n```sh\nmake\n\nmake test\n```\nAfter.", "this:\n```sh\nmake") == [
        Excerpted("Before.", "", "", False),
        Excerpted("Run ", "this:", "", False),
        Excerpted("", "make", "\n\nmake test", True),
        Excerpted("", "", "After.", False),
    ]


def test_a_passage_without_the_excerpt_is_shown_whole_and_unmarked():
    for excerpt in ("", "elsewhere"):
        assert excerpted("One.\nTwo.", excerpt) == [
            Excerpted("", "", text, False) for text in ("One.", "Two.")
        ]
