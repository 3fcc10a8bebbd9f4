from datetime import UTC, date, datetime
from io import BytesIO

import docx
import pytest

from kb.chunking import chunk_reading
from kb.dating import own_date
from kb.readers import read_document
from tests.helpers import add_file, search

TEXT = "\n\nBring your badge to the front desk.\n"
POST = '<html><head><meta property="article:published_time" content="2024-05-06T08:00:00Z"></head><p>Hi.</p>'


def dated(filename, content):
    reading = read_document(filename, content if isinstance(content, bytes) else (content + TEXT).encode())
    passages = chunk_reading(reading, filename)
    return own_date(filename, passages, date(2026, 6, 1), reading.published_on, reading.saved_on)


@pytest.mark.parametrize(
    ("filename", "content", "expected"),
    [
        ("a.md", "---\ntitle: Desks\ndate: 2024-10-03 10:00:00 +0700\n---", "2024-10-03"),
        ("a.md", "---\ndate: 2021-01-05\nlast_modified_at: 2023-02-07T09:30:00Z\n---\n# Desks", "2023-02-07"),
        ("desks-2023.md", "# Desks\n\nEffective 1 January 2027. This replaces the 2023 rules.", "2027-01-01"),
        ("a.md", "# Desks\n\n*Last updated: March 2024*", "2024-03"),
        ("a.md", "# Desks\n\nThursday, Oct. 3rd, 2024", "2024-10-03"),
        ("a.md", "# Desks\n\nPosted on 3 October 2024 by Mai", "2024-10-03"),
        ("a.md", "# Desks\n\nPosted 3 October 2024\n\nThe form is due tomorrow.", "2024-10-03"),
        ("a.txt", "From: Mai\nDate: Tue, 3 Mar 2026 10:00:00 +0000\nSubject: Desks", "2026-03-03"),
        ("a.md", "# Desks\n\nRevised 3/4/2024", "2024"),
        ("a.md", "# Hausordnung\n\nStand: 2. März 2024", "2024-03-02"),
        ("a.md", "# ประกาศ\n\nวันที่ ๑๗ มีนาคม พ.ศ. ๒๕๖๖", "2023-03-17"),
        ("a.md", "# Thông báo\n\nNgày 5 tháng 9 năm 2025", "2025-09-05"),
        ("2024-10-03-announcement.md", "# Desks", "2024-10-03"),
        ("minutes_2024_10_03.md", "# Desks", "2024-10-03"),
        ("blog/2024/10/03/desks.md", "# Desks", "2024-10-03"),
        ("prices-2025.md", "# Prices 2025", "2025"),
        ("a.md", "# 2025 Employee Handbook", "2025"),
        ("a.md", "# CS 2024 syllabus, Fall 2025", "2025"),
        ("a.md", "# Board meeting, 4 May 2025", "2025-05-04"),
        ("a.html", POST, "2024-05-06"),
    ],
)
def test_a_document_has_the_date_that_it_gives_itself(filename, content, expected):
    assert dated(filename, content) == expected


@pytest.mark.parametrize(
    ("filename", "content"),
    [
        ("war-of-1812.md", "# The war of 1812"),
        ("iso-9001.md", "# ISO 9001"),
        ("cs-2024.md", "# CS 2024"),
        ("math-2010.md", "# Math 2010: Calculus"),
        ("2008-financial-crisis.md", "# 2008 financial crisis"),
        ("windows-server-2019.md", "# Windows Server 2019\n\nInstall Windows Server 2019 first."),
        ("a.md", "# The eclipse of 8 April 2024"),
        ("a.md", "# Vision 2030"),
        ("essay-due-2026-03-01.md", "# Essay\n\nDue date: 1 March 2026"),
        ("a.md", "# Essay\n\nHand it in by:\n\n1 March 2026"),
        ("a.md", "# Midterm\n\nDate: 1 March 2026\n\nRoom: 101"),
        ("a.md", "# Party\n\n1 December 2026"),
        ("a.md", "# About us\n\nFounded 2011"),
        ("a.md", "# News\n\n## 3 October 2024\n\nOne.\n\n## 9 October 2024"),
        ("a.md", "# Fees\n\nEffective 1 May 2024, parking costs $5."),
        ("a.md", "# Fees\n\nThey are low.\n\n## Parking\n\nUpdated 1 May 2024"),
        ("a.md", "# Config\n\n```\ndate: 2024-01-01\n```"),
        ("2024-02-31-notes.md", "Updated: 2024-02-31"),
        ("a.md", "# Fees\n\nParking (updated 1 May 2024)"),
        ("a.csv", "Date,Topic\n2026-01-05,Loops"),
    ],
)
def test_the_date_of_something_else_is_not_the_documents(filename, content):
    assert dated(filename, content) is None


def test_a_word_file_has_the_day_of_its_last_edit_but_not_its_templates():
    def saved(document):
        document.add_paragraph("Bring your badge.")
        document.save(file := BytesIO())
        return dated("a.docx", file.getvalue())

    document = docx.Document()
    assert saved(document) is None
    document.core_properties.modified = datetime(2025, 4, 2, tzinfo=UTC)
    assert saved(document) == "2025-04-02"


def test_search_gives_the_date_of_an_upload(app):
    add_file(app, "post.html", POST)
    assert search(app, "Hi")[0].written_on == "2024-05-06"
