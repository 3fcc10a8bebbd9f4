import math
from io import BytesIO
from uuid import uuid4
from zipfile import ZipFile, ZipInfo

import docx
import openpyxl
import pptx
import pytest
from sqlalchemy import insert

from core.errors import FootnoteError
from core.settings import read_settings
from core.store import sources, tables
from kb.sources.connector import Sync, locate
from kb.sources.kinds.drive import check, listed
from tests.helpers import ask, execute, rows
from tests.kb.watching import indexed
from tests.samples import make_pdf, saved
from tests.standins.drive import DOC, EMAIL, FOLDER, FORM, SHEET, SHORTCUT, SLIDES, FakeDrive

ID = "1aB-c_D2eF3gH4iJ5kL6"


@pytest.fixture
def drive(env, monkeypatch):
    monkeypatch.setattr("kb.sources.backoff.FIRST_WAIT_SECONDS", 0)
    with FakeDrive() as drive:
        env.update(drive.env, FOOTNOTE_GOOGLE_KEY=drive.key)
        yield drive
    assert not drive.violations


@pytest.fixture
def folder(drive):
    return drive.put("Course", kind=FOLDER, shared=True, in_shared_drive=True)


def doc(text, struck=""):
    document = docx.Document()
    document.add_paragraph(text).add_run(struck).font.strike = True
    return saved(document)


def test_a_folder_answers_with_links_and_follows_changes_through_faults(folder, drive, app, follower):
    drive.page_size = 2
    week = drive.put("Week 1", parent=folder, kind=FOLDER)
    rules = drive.put("Rules", doc("The late fee is 5 dollars a day.", " Or 9 dollars."), folder, kind=DOC)
    parking = drive.put("parking.md", b"Parking is behind the library.", week)
    lunch = drive.put("lunch.md", b"Lunch is served at noon in the hall.", week)
    assert follower.add(folder.link).added == 3
    answer = ask(app, "What is the late fee?")
    assert "5 dollars" in answer.answer and "9" not in indexed(app)["Rules.docx"]
    assert answer.citations[0].url == f"https://docs.google.com/document/d/{rules.id}"

    drive.edit(rules, doc("The late fee is 7 dollars a day."))
    parking.trashed = True
    drive.faults.fail("files.list", status=403)
    drive.faults.rate_limit("download", retry_after=0)
    drive.faults.fail("token", status=503)
    report = follower.sync()
    assert (report.ok, report.updated, report.removed, report.unchanged) == (True, 1, 1, 1)
    assert len(drive.faults.injected) == 3
    assert "7 dollars" in ask(app, "What is the late fee?").answer

    before = indexed(app)
    for route in ("download", "files.list"):
        drive.edit(rules, doc("The late fee is 8 dollars a day."))
        rules.name = "House rules"
        if route == "files.list":  # The first list comes, and then no other.
            drive.faults.hold(route).release()
        drive.faults.fail(route, math.inf, 503)
        assert "503" in follower.sync().failures[0]
        if route == "download":
            assert indexed(app) == before
        assert sorted(indexed(app))[1:] == ["Week 1/lunch.md"]
        drive.faults.clear()
    assert follower.sync().ok
    assert sorted(indexed(app)) == ["House rules.docx", "Week 1/lunch.md"]
    assert len([call for call in drive.calls("download") if lunch.id in call.path]) == 1


def test_a_second_sync_of_a_thousand_files_downloads_none(folder, drive, app, follower):
    drive.page_size = 400
    drive.put("first.txt", b"Hall.", folder)
    follower.add(folder.link)
    for number in range(999):
        drive.put(f"Room {number}", b"It seats ten.", folder, kind=DOC if number % 2 else "text/plain")
    # Indexing them all would take minutes, so the others are stored as copies of the first one's row.
    [first] = rows(app, tables.documents)
    with app.database.read() as connection:
        [source] = sources.list_in(connection, follower.kb_id)
    with listed(Sync(source, app.settings, app.database)) as listing:
        copies = [
            first._asdict()
            | {"id": uuid4(), "filename": e.name, "url": e.url, "source_version": e.fingerprint}
            for e in listing.entries
            if e.url != first.url
        ]
    execute(app, insert(tables.documents).values(copies))
    drive.requests.clear()
    assert follower.sync().unchanged == 1000
    assert [call.route for call in drive.requests] == ["token", "files.get", *["files.list"] * 3]


def test_each_kind_of_item_is_read_or_named_as_skipped(folder, drive, app, follower):
    book = openpyxl.Workbook()
    book.active.append(["The lab opens at nine."])
    book.create_sheet("Second").append(["The gym opens at ten."])
    book.create_sheet("Marks").append(["Ann failed."])
    book["Marks"].sheet_state = "hidden"
    deck = pptx.Presentation()
    for title in ("Cells divide by mitosis.", "The exam's answers."):
        (slide := deck.slides.add_slide(deck.slide_layouts[0])).shapes.title.text = title
    slide.element.set("show", "0")
    drive.export_limit = len(saved(deck)) - 1
    drive.put("Hours", saved(book), folder, kind=SHEET)
    inside = drive.put("Lecture 3/11", saved(deck), folder, kind=SLIDES)
    drive.put("Map v1.2", make_pdf(["The exit is to the north."]), folder, kind="application/pdf")
    for text in (b"Bring a pencil.", b"Bring a ruler."):
        drive.put("notes.md", text, folder)
        drive.put("secrets.yaml", b"door: " + text, folder)
    outside = drive.put("Salaries", doc("Bob earns most."), kind=DOC, shared=True)
    drive.put("Pay", parent=folder, kind=SHORTCUT, target=outside.id)
    drive.put("Latest", parent=folder, kind=SHORTCUT, target=inside.id)
    drive.put("Survey.txt", parent=folder, kind=FORM)
    drive.put("film.mov", b"film", folder)
    drive.put("locked.md", b"No copies.", folder, refusal="cannotDownloadFile")
    report = follower.add(folder.link)
    texts = indexed(app)
    assert report.added == len(texts) == 5
    assert "gym" in texts["Hours.xlsx"] and "Ann" not in texts["Hours.xlsx"]
    assert "mitosis" in texts["Lecture 3-11.pptx"] and "answers" not in texts["Lecture 3-11.pptx"]
    assert "north" in texts["Map v1.2.pdf"]
    assert {texts[name] for name in texts if name.startswith("notes [")} == {
        "Bring a pencil.",
        "Bring a ruler.",
    }
    warnings = "\n".join(report.warnings)
    assert "outside the folder: Pay" in warnings and "Survey.txt, film.mov" in warnings
    assert "Latest" not in warnings and not any(outside.id in call.path for call in drive.requests)
    [failure] = report.failures
    assert "locked.md" in failure and "let viewers download" in failure


def test_only_a_deletion_removes_a_document(folder, drive, app, follower):
    week = drive.put("Week 1", parent=folder, kind=FOLDER)
    inner = drive.put("a.md", b"Bring a pencil.", week)
    first, second = (drive.put(name, f"Read {name} first.".encode(), folder) for name in ("b.md", "c.md"))
    follower.add(folder.link)
    for item, quality, value, said in [
        (week, "incomplete", True, "only part"),
        (week, "limited", True, EMAIL),
        (folder, "shared", False, EMAIL),
    ]:
        setattr(item, quality, value)
        report = follower.sync()
        assert said in (report.error or report.failures[0]) and len(indexed(app)) == 3
        setattr(item, quality, not value)
    week.limited = first.trashed = True
    assert follower.sync().removed == 1
    week.limited, inner.parent, second.trashed = False, None, True
    follower.sync()
    assert list(indexed(app)) == ["Week 1/a.md"]  # An empty list is not believed.
    folder.trashed = True
    assert follower.sync().removed == 1


def redated(content):
    with ZipFile(BytesIO(content)) as old, ZipFile(copy := BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(ZipInfo(name, (2020, 1, 1, 0, 0, 0)), old.read(name))
    return copy.getvalue()


@pytest.mark.parametrize("has_key", [False, True])
def test_a_public_link_from_chat_never_uses_the_key(drive, env, request, has_key):
    if not has_key:
        del env["FOOTNOTE_GOOGLE_KEY"]
    app, follower = request.getfixturevalue("app"), request.getfixturevalue("follower")
    file = drive.put("École rules", doc("Dogs stay outside."), kind=DOC, shared=True, resource_key="0-k")
    for drive.sign_in in ("redirect", "page", "401"):
        assert "Anyone with the link" in follower.add(file.link, trusted=False).error
    file.public = True
    assert follower.add(file.link, trusted=False).added == 1
    drive.edit(file, redated(file.content))
    assert follower.sync().unchanged == 1
    drive.edit(file, doc("Dogs may come in."))
    assert follower.sync().updated == 1
    file.public = False
    assert "sign-in" in follower.sync().error
    assert indexed(app) == {"École rules.docx": "Dogs may come in."}
    file.trashed = True
    assert follower.sync().removed == 1
    assert {call.route for call in drive.requests} == {"link", "signed"}
    assert not any("Authorization" in call.headers for call in drive.requests)


def test_chat_has_the_key_only_for_what_the_operator_allows(folder, drive, make_follower):
    allowed, other = (
        drive.put(name, doc(f"{name} stay outside."), folder, kind=DOC) for name in ("Dogs", "Cats")
    )
    follower = make_follower(FOOTNOTE_ALLOWED_SOURCES=allowed.link, DISCORD_GUILD_IDS="1")

    def add(link, workspace="discord:1"):
        return follower.sources.add(follower.kb_id, link, trusted=False, added_in=workspace)

    with pytest.raises(FootnoteError, match="FOOTNOTE_ALLOWED_SOURCES"):
        add(folder.link)
    for link in (other.link, f"https://drive.google.com/open?id={folder.id}"):
        assert "FOOTNOTE_ALLOWED_SOURCES" in add(link).error
    assert "not for use here" in add(allowed.link, "discord:2").error
    assert not drive.calls("token")
    assert add(allowed.link).added == follower.sync().unchanged == 1


def test_the_operator_adds_one_file_by_the_key_or_else_by_its_link(drive, app, follower):
    file = drive.put("Rules", doc("Dogs stay outside."), kind=DOC, resource_key="0-k")
    assert EMAIL in follower.add(file.link).error
    file.public = True
    assert follower.add(file.link).added == 1 and not drive.calls("signed")
    drive.accepts_key = False
    sheet = drive.put("map.pdf", make_pdf(["The exit is to the north."]), public=True)
    assert follower.add(f"https://drive.google.com/open?id={sheet.id}").added == 1
    assert sorted(indexed(app)) == ["Rules.docx", "map.pdf"]


def test_a_check_of_the_key_names_the_fix(drive, env, tmp_path):
    def said(key):
        checked = check(read_settings(env | {"FOOTNOTE_GOOGLE_KEY": str(key)}))
        assert "PRIVATE" not in checked.sentence
        return checked.is_fine, checked.sentence

    (path := tmp_path / "key.json").write_text(drive.key, "utf-16")
    for key in (drive.key, drive.key.replace("\\n", "\n"), path):
        assert said(key) == (True, f"The key works; share folders and files with {EMAIL}.")
    for key in (drive.key[:300], '{"installed": {}}', drive.key.replace("MII", "AAA")):
        assert "is not a service account's key" in said(key)[1]
    for key in (tmp_path / "none.json", drive.key[1:]):
        assert "names no file" in said(key)[1]
    drive.is_enabled = False
    assert "enable it" in said(path)[1]
    drive.accepts_key = False
    assert not said(path)[0] and "make a new key" in said(path)[1]
    assert check(read_settings({})) is None


def test_addresses_are_taken_as_people_paste_them():
    def located(address):
        return locate(address, read_settings({}), trusted=False)

    docs, drive = "https://docs.google.com", "https://drive.google.com"
    for stored, pasted in {
        f"{docs}/document/d/{ID}": [
            f" {docs}/document/d/{ID}/edit?tab=t.0#heading=h.1 ",
            f"http://Docs.Google.com/document/u/1/d/{ID}/mobilebasic",
            f"{docs}/a/school.edu/document/d/{ID}/export?format=pdf",
            f"https://www.google.com/url?q={docs}/document/d/{ID}/edit?usp%3Dsharing&sa=D",
        ],
        f"{docs}/spreadsheets/d/{ID}": [
            f"{docs}/spreadsheets/u/0/d/{ID}/htmlview",
            f"{docs}/spreadsheet/ccc?key={ID}",
        ],
        f"{docs}/presentation/d/{ID}": [f"{docs}/presentation/d/{ID}/present?slide=id.p"],
        f"{drive}/drive/folders/{ID}": [
            f"{drive}/drive/u/2/folders/{ID}/",
            f"{drive}/drive/mobile/folders/0Bparent_folder/{ID}?sort=13",
            f"{drive}/embeddedfolderview?id={ID}#list",
        ],
        f"{drive}/drive/folders/{ID}?resourcekey=0-k": [f"{drive}/drive/folders/{ID}?usp=x&resourcekey=0-k"],
        f"{drive}/file/d/{ID}": [
            f"{drive}/file/d/{ID}/view?usp=drivesdk",
            f"{drive}/u/0/uc?export=download&amp;id={ID}",
            f"https://drive.usercontent.google.com/download?id={ID}",
        ],
        f"{drive}/open?id={ID}": [f"{drive}/open?id={ID}&usp=drive_copy"],
    }.items():
        assert {located(address) for address in (stored, *pasted)} == {("drive", stored)}
    for page in (f"{docs}/document/d/e/2PACX-{ID}/pub", f"{docs}.example.com/document/d/{ID}"):
        assert located(page) == ("web", page)
    with pytest.raises(FootnoteError, match="Copy link"):
        located(f"{drive}/drive/u/0/my-drive")
