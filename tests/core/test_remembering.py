from itertools import count

from core.remembering import Remembered


def test_it_keeps_only_the_latest_version_of_the_knowledge_bases_used_last(monkeypatch):
    monkeypatch.setattr("core.remembering.KNOWLEDGE_BASES", 2)
    remembered, load = Remembered(), count().__next__
    asked = ["a1", "a1", "a2", "a1", "b1", "a1", "c1", "a1", "b1"]
    assert [remembered.get(kb, version, load) for kb, version in asked] == [0, 0, 1, 2, 3, 2, 4, 2, 5]
