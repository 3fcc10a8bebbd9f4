import json

from tests.kb.readers.helpers import outline, read, refusal, texts
from tests.samples import make_epub


def test_markdown_reads_as_it_is_rendered():
    source = (
        "Use **bold** `a_b` and [docs](https://example.org/a) or [this](b.md)\\. Set <your-name> &amp; go."
    )
    assert texts("a.md", source) == [
        "Use bold `a_b` and docs (https://example.org/a) or this. Set <your-name> & go."
    ]


def test_wrapped_lines_are_joined_and_separate_items_are_not():
    source = "The library stays open until the last student of Professor\nLee has gone home.\n\n"
    source += "Office: 12\nPhone: 34"
    expected = [
        "The library stays open until the last student of Professor Lee has gone home.",
        "Office: 12\nPhone: 34",
    ]
    assert texts("a.md", source) == texts("a.txt", source) == expected


def test_markdown_lists_tables_and_code_keep_their_shape():
    source = (
        "3. Read\n4. Write\n   * Neatly\n\n|Homework|Due|\n|-|-|\n|3|14 October|\n\n```py\nif x:\n  y()\n```"
    )
    assert [(block.kind, block.text) for block in read("a.md", source).blocks] == [
        ("text", "3. Read"),
        ("text", "4. Write"),
        ("text", "- Neatly"),
        ("row", "Homework: 3 | Due: 14 October"),
        ("code", "if x:\n  y()"),
    ]


def test_markdown_headings_get_a_slug_or_keep_their_explicit_id():
    blocks = read(
        "a.md", '# What\'s new?\n## Setup\n## Setup\n## Own {#mine}\n## Old<a name="Old.Id"></a>'
    ).blocks
    assert [block.anchor for block in blocks] == ["whats-new", "setup", "setup-1", "mine", "Old.Id"]
    assert [block.text for block in blocks[3:]] == ["Own", "Old"]


def test_front_matter_gives_the_chapter_id_and_title():
    reading = read("a.md", "---\nid: 1.10\ntitle: Exams\nsidebar_position: 2\ndue: 3 June\n---\nBring a pen.")
    assert reading.chapter_id == "1.10"
    assert [block.text for block in reading.blocks] == ["Exams", "due: 3 June", "Bring a pen."]


def test_malformed_front_matter_is_kept_as_text():
    assert texts("a.md", "---\ntitle: A: b\n---\nBody.") == ["title: A: b", "Body."]


def test_mdx_shows_what_a_visitor_sees():
    source = """import Tabs from '@theme/Tabs';

{/* not shown */}
:::tip[Save time]
Use `<Tabs>` with <Links.Redux /> here.
:::

<Tabs values={[{label: 'a>b'}]}>
    <TabItem value="mac" label="macOS">
        Run **brew**.
    </TabItem>
</Tabs>

```js
import x from 'y';
```
"""
    assert texts("a.mdx", source) == [
        "Tip: Save time",
        "Use `<Tabs>` with Redux here.",
        "macOS",
        "Run brew.",
        "import x from 'y';",
    ]


def test_an_mkdocs_note_is_not_code():
    blocks = read("a.md", "!!! warning\n\n    Back up **first**.").blocks
    assert [(block.kind, block.text) for block in blocks] == [
        ("text", "Warning:"),
        ("text", "Back up first."),
    ]


def test_code_in_an_mkdocs_note_goes_on_after_two_blank_lines():
    source = "!!! tip\n\n    ```py\n    import os\n\n\n    os.sync()\n    ```\n\n    It is **safe**."
    assert texts("a.md", source) == ["Tip:", "import os\n\n\nos.sync()", "It is safe."]


def test_plain_text_has_its_evident_headings():
    source = (
        "Handbook\n========\n\nWelcome.\n\nGRADING\nWork counts.\n\nLate work\n\nIt loses marks.\n\nThanks"
    )
    assert outline("a.txt", source) == [(1, "Handbook"), (2, "GRADING"), (3, "Late work")]


def test_a_web_page_loses_its_navigation_and_scripts_and_keeps_its_anchors():
    source = """<title>Site</title><nav>Home</nav><div class="sidebar"><a href="/a">Other page</a></div>
    <section id="rules"><h1>Rules<a href="#rules">¶</a></h1><p>Be <b>kind</b>,
    always, to everyone you meet.<script>track()</script></p><p hidden>Secret</p>
    <h2 id="size">Size</h2>10<sup>6</sup> rows</section><footer>© Us</footer>"""
    assert [(block.text, block.anchor) for block in read("a.html", source).blocks] == [
        ("Rules", "rules"),
        ("Be kind, always, to everyone you meet.", None),
        ("Size", "size"),
        ("10⁶ rows", None),
    ]


def test_the_folded_questions_and_answers_of_an_faq_are_kept_and_a_folded_menu_is_not():
    source = """<button class="accordion">Dogs?</button><p>Guide dogs only.<p><button>Copy</button>
    <h3><button aria-controls="lunch menu">Lunch?</button></h3><div id="lunch" hidden>On Tuesdays.</div>
    <div id="menu" hidden><a href="/">Home</a></div>"""
    assert texts("a.html", source) == ["Dogs?", "Guide dogs only.", "Lunch?", "On Tuesdays."]


def test_an_article_beside_a_smaller_main_element_is_kept():
    source = "<main>Welcome</main><article>Dogs stay outside.</article>"
    assert texts("a.html", source) == ["Welcome", "Dogs stay outside."]


def test_a_page_that_only_waits_for_its_scripts_is_refused():
    for notice in ("Loading…", "Redirecting...", "You need to enable JavaScript to run this app."):
        assert "scripts" in refusal("a.html", f"<title>App</title><div>{notice}</div><script></script>")
    assert texts("a.html", "<p>Loading bays are at the back.<script></script>")


def test_merged_cells_reach_every_row_and_column_they_cover():
    source = """<table><tr><th rowspan=2>Week<th colspan=2>Lab<tr><th>Room<th>Time
    <tr><td>1<td rowspan=2>B12<td>9:00<tr><td>2<td>10:00</table>"""
    assert texts("a.html", source) == [
        "Week: 1 | Lab Room: B12 | Lab Time: 9:00",
        "Week: 2 | Lab Room: B12 | Lab Time: 10:00",
    ]


def test_a_table_of_labels_and_values_has_no_header():
    source = "<table><tr><td>Instructor<td>Dr Lee<tr><td>Office<td>Main hall</table>"
    assert texts("a.html", source) == ["Instructor: Dr Lee", "Office: Main hall"]


def test_unclosed_font_tags_are_no_obstacle():
    assert texts("a.html", "<font size=2>word " * 600) == [" ".join(["word"] * 600)]


def test_a_page_that_only_scripts_would_fill_says_so():
    assert "scripts" in refusal("a.html", "<div id=app></div><script>render()</script>")


def test_restructured_text_keeps_what_sphinx_directives_hold():
    source = """Guide
=====

See :ref:`the rules <rules>` and ``x = 1`` in |project|.

Setup
-----

.. versionadded:: 2.0
   Works offline.

.. code-block:: python
   :caption: Example

   if x:
       y()

.. note:: Be careful.
"""
    assert outline("a.rst", source) == [(1, "Guide"), (2, "Setup")]
    assert texts("a.rst", source)[1:] == [
        "See the rules and `x = 1` in project.",
        "Setup",
        "Added in 2.0",
        "Works offline.",
        "if x:\n    y()",
        "Note",
        "Be careful.",
    ]


def test_restructured_text_keeps_a_table_that_is_drawn_badly():
    assert "Recursion" in " ".join(texts("a.rst", "Plan.\n\n+---+---+\n| 3 | Recursion |\n+---+---+\n"))


def test_restructured_text_includes_no_files(tmp_path):
    other = tmp_path / "other.svg"
    other.write_text("<p>private</p>")
    source = (
        f"Hello.\n\n.. include:: {other}\n\n.. INCLUDE:: {other}\n\n.. raw:: html\n   :file: {other}\n\n"
        f".. csv-table::\n   :file: {other}\n\n.. image:: {other}\n   :loading: embed\n"
    )
    assert "private" not in " ".join(texts("a.rst", source))


def test_a_notebook_keeps_prose_code_and_output():
    outputs = [
        {"text": ["\x1b[32m4\x1b[0m\n"]},
        {"data": {"image/png": "AAAA", "text/plain": "<Image object>"}},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Sums\n", "Add *them*."]},
        {"cell_type": "code", "source": "print(2 + 2)", "outputs": outputs},
    ]
    source = json.dumps({"nbformat": 4, "cells": cells})
    assert texts("a.ipynb", source) == texts("a.json", source) == ["Sums", "Add them.", "print(2 + 2)", "4"]


def test_a_book_follows_its_spine():
    book = make_epub(["<h1>One</h1><p>First.</p>", "<h1>Two</h1><p>Second.</p>"])
    assert texts("a.epub", book) == ["One", "First.", "Two", "Second."]


def test_a_book_with_drm_is_refused():
    listing = '<encryption><CipherReference URI="book/part%200.xhtml"/></encryption>'
    assert "DRM" in refusal("a.epub", make_epub(["x"], {"META-INF/encryption.xml": listing}))


def test_a_transcript_is_running_text_under_its_times():
    source = """WEBVTT

intro
00:01.000 --> 00:04.000 align:start
<v Ann>Today we<00:00:02.000> cover
<v Ann>trees &amp; graphs.

NOTE not spoken

second
01:05.000 --> 01:08.000
<v Bo>Any questions?
"""
    assert texts("a.vtt", source) == [
        "00:00:01",
        "Ann: Today we cover trees & graphs.",
        "00:01:05",
        "Bo: Any questions?",
    ]


def test_subtitles_are_joined_across_cues():
    source = "1\r\n01:00:01,000 --> 01:00:02,000\r\nThe exam is\r\n\r\n"
    source += "2\r\n01:00:02,000 --> 01:00:03,000\r\n<i>in June.</i>\r\n"
    assert texts("a.srt", source) == texts("a.txt", source) == ["01:00:01", "The exam is in June."]
