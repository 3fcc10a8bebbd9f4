from tests.needs import shared
from tests.standins.drive import SPEC_PATH, reply_problems, request_problems


def test_requests_and_replies_are_held_to_the_discovery_document():
    shared(SPEC_PATH)
    assert not list(request_problems("files.list", {"pageSize": "1000", "fields": "files(id,size)"}))
    wrong = {"pageSize": "1001", "limit": "1", "supportsAllDrives": "True", "fields": "files(title)"}
    assert len(list(request_problems("files.list", wrong))) == 4
    assert list(request_problems("files.export", {})) == ["mimeType is missing"]
    assert len(list(reply_problems("files.list", {"files": [{"size": 1, "title": "a", "id": "a"}]}))) == 2
