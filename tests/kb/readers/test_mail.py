from email.message import EmailMessage

import pytest

from tests.kb.readers.helpers import outline, read, refusal, texts
from tests.samples import make_pdf

ENVELOPE = "From: Zoë Lee <zoe@example.org> | To: team@example.org | Date: 2026-03-02"


def mail(text="Hello.", html=None, subject="Café rota"):
    message = EmailMessage()
    message["From"] = "Zoë Lee <zoe@example.org>"
    message["To"] = "team@example.org"
    message["Bcc"] = "boss@example.org"
    message["Subject"] = subject
    message["Date"] = "Mon, 02 Mar 2026 23:30:00 -0800"
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    return message


@pytest.mark.parametrize(("filename", "line_end"), [("a.eml", b"\r"), ("a.txt", b"\r\n"), ("message", b"\n")])
def test_a_mail_has_its_subject_people_and_day(filename, line_end):
    reading = read(filename, bytes(mail("Lunch is €4.")).replace(b"\n", line_end))
    assert [block.text for block in reading.blocks] == ["Café rota", ENVELOPE, "Lunch is €4."]
    assert reading.published_on == "2026-03-02"


def test_a_memo_is_not_taken_for_a_mail():
    assert texts("a.txt", "From: Zoe\nRoom: 4\n\nHello.") == ["From: Zoe\nRoom: 4", "Hello."]


def test_declared_charsets_are_honoured_under_outlooks_names():
    subject = b"Subject: =?windows-874?Q?=C5=D2?=\n =?windows-874?Q?=A7=D2=B9?= now\n"
    raw = subject + b"Content-Type: text/plain; charset=windows-1257\n\n5 \xe0"
    assert texts("a.eml", raw) == ["ลางาน now", "5 ą"]


def test_utf_8_that_is_not_declared_is_read():
    raw = 'From: Zoë\nSubject: Café\nContent-Type: text/plain; charset=us-ascii; name="Menü.txt"\n\nThé, 2 €'
    assert texts("a.eml", raw) == ["Café", "From: Zoë", "Attachment: Menü.txt", "Thé, 2 €"]


def test_an_attached_key_is_left_out():
    message = mail()
    key = "-----BEGIN PRIVATE KEY-----\n" + ("QUJD" * 16 + "\n") * 8 + "-----END PRIVATE KEY-----\n"
    message.add_attachment(key.encode(), "application", "octet-stream", filename="id_rsa")
    reading = read("a.eml", bytes(message))
    assert reading.blocks[-1].text == "Hello."
    assert "“id_rsa” was left out" in reading.warnings[0]


def test_the_html_form_is_read_once_and_as_it_is_shown():
    reading = read("a.eml", bytes(mail("Meet at 3 4.", "<p>Meet at <s>3</s> 4.</p>")))
    assert [block.text for block in reading.blocks[2:]] == ["Meet at 4."]
    assert "struck" in reading.warnings[0]


@pytest.mark.parametrize(
    "message",
    [
        mail("Now at 4.\n\n> It is at 3.\n\nSorry."),
        mail(html='Now at 4.<blockquote type="cite">It is at 3.</blockquote>Sorry.'),
    ],
)
def test_quoted_words_are_not_the_senders(message):
    expected = ["Now at 4.", "Quoted earlier message", "It is at 3.", "Reply", "Sorry."]
    assert texts("a.eml", bytes(message))[2:] == expected


@pytest.mark.parametrize(
    "message",
    [
        mail("Now at 4.\n\n-----Original Message-----\nFrom: Al\n\nIt is at 3."),
        mail(html='Now at 4.<hr><div id="divRplyFwdMsg">From: Al</div><div>It is at 3.</div>'),
    ],
)
def test_all_under_outlooks_rule_is_quoted(message):
    expected = ["Now at 4.", "Quoted earlier message", "From: Al", "It is at 3."]
    assert texts("a.eml", bytes(message))[2:] == expected


def test_attachments_are_read_or_reported():
    message = mail()
    message.add_attachment(make_pdf(["The fee is 40."]), "application", "pdf", filename="Gebühr.pdf")
    message.add_attachment(b"MZ", "application", "octet-stream", filename="setup.exe")
    message.add_attachment(b"GIF89a", "image", "gif", disposition="inline", cid="<logo>")
    message.add_attachment(mail("Keys are at the desk.", subject="Keys"))
    reading = read("a.eml", bytes(message))
    assert {"The fee is 40.", "Keys are at the desk."} <= {block.text for block in reading.blocks}
    assert not any(block.page for block in reading.blocks)
    assert outline("a.eml", bytes(message)) == [
        (1, "Café rota"),
        (2, "Attachment: Gebühr.pdf"),
        (2, "Attachment: e-mail"),
        (3, "Keys"),
    ]
    unread, picture = reading.warnings
    assert "“setup.exe” was left out" in unread
    assert picture == "Left out: 1 inline picture."
    assert "cut short" in read("a.eml", bytes(message)[:-60]).warnings[-1]


@pytest.mark.parametrize("filename", ["Leave.doc", "Leave.mht"])
def test_a_page_exported_as_mime_is_its_text_and_not_dated_by_the_export(filename):
    page = EmailMessage()
    page["Date"] = "Mon, 02 Mar 2026 10:00:00 +0000"
    page["Subject"] = "Exported From Confluence"
    page.set_content("<h1>Leave</h1><p>A day’s pay is €90.</p>", subtype="html", cte="quoted-printable")
    page.add_related(b"\x89PNG", "application", "octet-stream")
    reading = read(filename, bytes(page))
    assert [block.text for block in reading.blocks] == ["Leave", "A day’s pay is €90."]
    assert (reading.published_on, reading.warnings) == (None, ())


def test_an_encrypted_mail_is_refused():
    assert "encrypted" in refusal("a.eml", "Subject: Pay\nContent-Type: application/pkcs7-mime\n\nMIAGCSqG")
