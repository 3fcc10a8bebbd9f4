"""The dashboard in headless Chromium. Any console error or request to another host fails a test."""

import re
import shutil
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect, sync_playwright

from core.human_answers import HumanAnswer
from core.store import channels, keys, sources
from footnote.background import start_workers
from tests import needs
from tests.bots.web.client import KEY
from tests.bots.web.dashboard.visitor import asked_in_chat, record
from tests.helpers import EXAMPLES, add_file

FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
WAIT_MS = 60_000
PAGES = ("", "/gaps", "/taught", "/taught/new", "/interactions", "/documents", "/try")
PAGES += ("/sources", "/settings", "/new", "/channels", "/keys")

# The texts whose contrast with what lies behind them is below WCAG's 4.5.
FAINT_TEXTS = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((c) => c / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour.startsWith("rgba") ? behind(element.parentElement) : colour;
  };
  return [...document.querySelectorAll("body *")].filter((element) => {
    const ratio = light(getComputedStyle(element).color) / light(behind(element));
    return element.checkVisibility() && element.textContent.trim() && Math.max(ratio, 1 / ratio) < 4.5;
  }).map((element) => element.outerHTML);
}"""
FOCUSED = """() => {
  const element = document.activeElement, { top } = element.getBoundingClientRect();
  const isSeen = top >= 0 && top < innerHeight && getComputedStyle(element).outlineStyle === "solid";
  return [(element.labels?.[0] ?? element).textContent.trim(), isSeen];
}"""
# A link in a sentence is as high as its line.
SMALL_TARGETS = """() => [...document.querySelectorAll("a, button, summary, select, label:has(input)")]
  .filter((target) => target.checkVisibility() && !target.matches(".prose a:not(.marker)"))
  .filter((target) => target.getBoundingClientRect().height < 40).map((target) => target.outerHTML)"""
UNLABELLED = """() => [...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
  .filter((field) => !field.labels.length).map((field) => field.outerHTML)"""


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running in this thread, so it must not outlive the module."""
    program = needs.program("chromium")
    expect.set_options(timeout=WAIT_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=FLAGS) as ours,
    ):
        yield ours


@pytest.fixture
def open_dashboard(browser, serve):
    problems = []

    def log_in(app, **options):
        api = serve(app, **options)
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda said: said.type in ("error", "warning") and problems.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(api.address) or problems.append(sent.url))
        page.goto(api.address)
        page.get_by_label("API key").fill(KEY)
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("Overview")
        return page

    with browser.new_context(timezone_id="Asia/Tokyo") as context:
        yield log_in
    assert problems == []


def go_to(page, tab):
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=tab).click()
    expect(page.locator("h1")).to_have_text(tab)
    page.wait_for_load_state()


def ask(page, question):
    page.locator("[name=question]").fill(question)
    page.keyboard.press("Enter")
    expect(page.locator(".asked").last).to_have_text(question)
    return page.locator(".turn").last


def tab_to(page, words):
    """Each stop on the way must be on the screen, with a ring around it."""
    for _ in range(15):
        page.keyboard.press("Tab")
        name, is_seen = page.evaluate(FOCUSED)
        assert is_seen, name
        if name == words:
            return
    pytest.fail(f"Tab never reached {words}.")


def drop(page, *paths):
    """As the operating system does it, so that folders work too."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 400, "y": 260, "data": data})


def test_an_admin_uploads_asks_opens_the_citation_and_teaches_a_gap_by_keyboard(
    app, open_dashboard, tmp_path
):
    (folder := tmp_path / "course" / "week 2").mkdir(parents=True)
    shutil.copy(EXAMPLES / "lecture-notes.pdf", folder)
    (folder / "photo.png").write_bytes(b"\x89PNG")
    (folder / "py").mkdir()
    for name in ("../.gitignore", "marks.md", "py/pyvenv.cfg", "py/a.md"):
        (folder / name).write_text("marks.md")
    page = open_dashboard(app, workers=False)
    go_to(page, "Documents")
    drop(page, folder.parent)
    expect(page.locator("#progress")).to_have_text(
        "1 file being indexed; 1 file of an unsupported type skipped."
    )
    expect(page.locator("#refused")).to_contain_text("git ignores: week 2/marks.md")
    expect(page.locator("#refused")).to_contain_text("week 2/py/")
    expect(page.locator(".file")).to_contain_text(re.compile(r"^\s*week 2/lecture-notes.pdf.*Waiting", re.S))
    page.get_by_label("Name contains").fill("half typed")
    start_workers(app, app.repliers)
    expect(page.locator("#live:not([data-pending]) .badge")).to_have_text("Indexed")
    expect(page.get_by_label("Name contains")).to_be_focused()
    expect(page.get_by_label("Name contains")).to_have_value("half typed")

    go_to(page, "Try it")
    ask(page, "How many nested calls does Python allow?").get_by_role("link", name="Source 1").click()
    expect(page.locator("mark")).to_contain_text("1,000 nested calls")
    expect(page.locator("mark")).to_be_in_viewport()
    expect(page.get_by_alt_text("Page 2 of the PDF")).not_to_have_js_property("naturalHeight", 0)
    pdf = page.get_by_role("link", name="Open the PDF at page 2").evaluate("link => link.href")
    with page.context.new_page() as viewer:
        viewer.goto(pdf)
        is_viewer = lambda frame: frame.url.startswith("chrome-extension:")  # noqa: E731
        frame = next(filter(is_viewer, viewer.frames), None) or viewer.wait_for_event(
            "framenavigated", is_viewer
        )
        expect(frame.locator("#pageSelector")).to_have_value("2")

    go_to(page, "Try it")
    expect(ask(page, "What is the wifi password?")).to_contain_text("I don't have that information")
    go_to(page, "Gaps")
    tab_to(page, "Skip to the content")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()
    tab_to(page, "Answer")
    page.keyboard.insert_text("The wifi password is tulip.")
    tab_to(page, "Save the answer")
    page.keyboard.press("Enter")
    expect(page.locator(".notice")).to_contain_text("1 gap closed")
    go_to(page, "Try it")
    answer = ask(page, "Which password does the wifi have?")
    expect(answer).to_contain_text("The wifi password is tulip.")
    expect(answer.locator(".sources")).to_contain_text("Answer by an admin (1)")
    go_to(page, "Gaps")
    expect(page.locator(".empty h2")).to_have_text("No open gaps")


def test_polling_stops_when_nothing_is_pending(course, open_dashboard):
    page = open_dashboard(course)
    page.clock.install()
    go_to(page, "Documents")
    page.get_by_label("Choose files").set_input_files(
        [
            {"name": name, "mimeType": "text/plain", "buffer": text}
            for name, text in {"a.txt": b"Words.", "b.txt": b""}.items()
        ]
    )
    expect(page.locator("#progress")).to_have_text("1 file indexed; 1 file failed.")
    expect(page.locator("#live:not([data-pending]) .problem")).to_contain_text("empty")
    page.evaluate("window.fetched = 0; window.fetch = () => new Promise(() => window.fetched++); null")
    page.clock.run_for("10:00")
    assert page.evaluate("window.fetched") == 0


def test_every_page_fits_a_phone_is_labelled_and_is_legible_in_light_and_dark(course, open_dashboard):
    add_file(
        course,
        "long_" * 30 + ".md",
        f"# Setup\n\nInstall the robot with:\n\n```\npip install {'x' * 200}\n```",
    )
    course.knowledge_base("w" * 60, create=True)
    kb_id = course.knowledge_base("default").id
    course.teacher.teach(kb_id, HumanAnswer(question="Who feeds the cat?", answer="Ann does."))
    with course.database.write() as connection:
        keys.create(connection, "k" * 60, kb_id)
        channels.bind(connection, "slack:T1", "C9", kb_id)
        source = sources.create(connection, kb_id, "web", f"http://127.0.0.1:1/{'z' * 90}", trusted=False)
        sources.mark_started(connection, source.id)
        sources.mark_ended(connection, source.id, "The server did not answer.")
    asked = [
        asked_in_chat(course, q) for q in ("How do I install the robot?", "What is a base case?", "y" * 300)
    ]
    page = open_dashboard(course, workers=False)
    page.set_viewport_size({"width": 360, "height": 700})
    home, backgrounds = page.url, set()
    for path in (*PAGES, *(f"/interactions/{answer.interaction_id}/sources/1" for answer in asked[:2])):
        page.goto(home + path)
        page.evaluate("document.querySelectorAll('details').forEach((details) => (details.open = true))")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        assert page.evaluate(UNLABELLED) == []
        assert page.evaluate(SMALL_TARGETS) == []
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(FAINT_TEXTS) == []
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_back_never_puts_one_gaps_text_in_anothers_form(course, open_dashboard):
    for number, question in enumerate(("Are dogs allowed?", "When does the ferry leave?")):
        asked_in_chat(course, question, thread=f"{number}.1")
    page = open_dashboard(course, workers=False)
    go_to(page, "Gaps")
    page.locator("textarea").first.fill("At noon.")
    page.get_by_role("button", name="Save the answer").first.click()
    expect(page.locator(".notice.good")).to_contain_text("Saved")
    page.go_back()
    page.wait_for_load_state()
    expect(page.locator(".gap h2")).to_have_text(["Are dogs allowed?"])
    assert [page.locator(field).input_value() for field in ("[name=question]", "textarea")] == [
        "Are dogs allowed?",
        "",
    ]


def test_filters_take_the_browsers_days_and_export_takes_them_unapplied(app, open_dashboard):
    for question, hour in (("Monday in Tokyo?", 14), ("Tuesday in Tokyo?", 16)):
        record(app, question, at=datetime(2026, 3, 9, hour, tzinfo=UTC))
    page = open_dashboard(app, workers=False)
    go_to(page, "Interactions")
    page.get_by_label("From").fill("2026-03-10")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    assert re.findall(r"\w+day", download.value.path().read_text()) == ["Tuesday"]
    page.goto(f"{page.url}?to=2026-03-09", wait_until="commit")
    expect(page.locator("li h2")).to_have_text(["Monday in Tokyo?"])


def test_a_citation_opens_with_its_notice_and_the_way_back_in_sight(app, open_dashboard):
    rules = "\n\n".join(f"Rule {n} is that locker {n} stays shut. " * 12 for n in range(8))
    text = f"# Club\n\n{rules}\n\n" + "The ferry leaves at noon. " * 40
    add_file(app, "club.md", text)
    page = open_dashboard(app, workers=False)
    page.set_viewport_size({"width": 360, "height": 700})
    go_to(page, "Try it")
    turn = ask(page, "When does the ferry leave?")
    add_file(app, "club.md", f"{text}\n\n# Later\n\nNothing else is new.")
    turn.locator(".sources a").first.click()
    expect(page.locator("h1")).not_to_be_in_viewport()
    expect(page.get_by_text("has been replaced since")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("link", name="Back to the conversation")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Back to the conversation").click()
    expect(page.locator(".asked")).to_have_text("When does the ferry leave?")


def test_the_offline_notice_clears_and_a_reload_makes_no_second_key(app, open_dashboard):
    page = open_dashboard(app, workers=False)
    go_to(page, "Documents")
    page.evaluate("window.real = fetch; window.fetch = () => Promise.reject(new TypeError()); null")
    file = {"name": 'say "hi" %22.txt', "mimeType": "text/plain", "buffer": b"Words."}
    page.get_by_label("Choose files").set_input_files(file)
    expect(page.locator("#progress")).to_contain_text("not answering")
    page.evaluate("window.fetch = window.real; null")
    expect(page.locator("#progress")).to_be_empty()
    page.get_by_label("Choose files").set_input_files(file)
    expect(page.locator(".file .name")).to_have_text(file["name"])

    go_to(page, "Keys")
    page.get_by_label("What it is for").fill("Help desk")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Copy")).to_be_visible()
    page.reload()
    expect(page.locator(".file .name")).to_have_text(["Help desk"])
    expect(page.locator("#made")).to_have_count(0)
