from kb.readers.selection import (
    ILLUSTRATION,
    UNSUPPORTED,
    reason_if_refused,
    skipped_among,
    skipped_warnings,
)


def test_a_sites_artwork_is_skipped_and_other_pictures_are_tried():
    site = ["index.md", "static/img/logo.png", "Page_files/a.GIF", "notice.jpg", "a.exe"]
    assert skipped_among(site) == {
        "static/img/logo.png": ILLUSTRATION,
        "Page_files/a.GIF": ILLUSTRATION,
        "a.exe": UNSUPPORTED,
    }
    assert skipped_among(["minutes.pdf", "images/scan 1.tiff"]) == {}
    assert "no text" in reason_if_refused("notice.jpg")
    assert reason_if_refused("minutes.pdf") is None


def test_old_office_files_are_only_tried_without_libreoffice(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert skipped_among(["a.doc", "b.ppt"]) == {}
    assert "LibreOffice" in reason_if_refused("a.doc")
    (tmp_path / "soffice").touch(mode=0o755)
    assert reason_if_refused("a.doc") is None


def test_skipped_files_are_named_by_reason():
    assert skipped_warnings({"a.exe": UNSUPPORTED, "img/b.png": ILLUSTRATION, "c.mp4": UNSUPPORTED}) == (
        "Skipped 2 files of an unsupported type: a.exe, c.mp4",
        "Skipped 1 file kept as artwork for the pages: img/b.png",
    )
