import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from sqlalchemy import update

from core.passages import GlossaryMatches
from core.store import chunks, knowledge_bases, publishing, tables
from kb.glossary import glossaries
from tests.helpers import ROOT, execute
from tests.kb.glossary.helpers import ENERGY, headings, store


@pytest.fixture
def parses(monkeypatch):
    spy = Mock(wraps=glossaries.stored_entries)
    monkeypatch.setattr(glossaries, "stored_entries", spy)
    return spy


def meaning(app, term, kb="default"):
    defined = app.glossaries.consult(app.knowledge_base(kb), f"What is {term}?").defined
    return [hit.chunk.passage.content for hit in defined]


def test_a_hit_is_the_entrys_own_stored_chunk(on_each_database, app):
    kb = store(app, ENERGY)
    matches = app.glossaries.consult(kb, "What is MAPE?")
    [defined], [entry] = matches.defined, matches.entries
    with app.database.read() as connection:
        [stored] = chunks.live(connection, kb.id, [entry.chunk.id]).values()
    assert (stored.id, stored.filename, stored.passage) == (
        defined.chunk.id,
        defined.chunk.filename,
        defined.chunk.passage,
    )


def test_a_changed_or_removed_glossary_is_noticed(app):
    store(app, "terms: {bug: old}")
    assert meaning(app, "bug") == ["bug\ndefinition: old"]
    kb = store(app, "terms: {bug: new}")
    assert meaning(app, "bug") == ["bug\ndefinition: new"]
    with app.database.write() as connection:
        publishing.remove(connection, kb.id, "glossary.yaml")
    assert meaning(app, "bug") == []


def test_an_unchanged_knowledge_base_costs_no_sql(app, monkeypatch):
    kb = store(app, ENERGY)
    first = app.glossaries.consult(kb, "SOC?")
    monkeypatch.setattr(app.database, "read", Mock(side_effect=AssertionError))
    assert app.glossaries.consult(kb, "SOC?") == first


def test_only_a_file_that_changed_is_parsed_again(app, parses):
    kb = store(app, ENERGY)
    assert meaning(app, "SOC")
    with app.database.write() as connection:
        knowledge_bases.log_change(connection, kb.id, kb.id, "added")
    assert meaning(app, "SOC")
    store(app, "terms: {bug: fault}", "more.yaml")
    assert meaning(app, "bug")
    assert parses.call_count == 2


def test_files_are_merged_and_knowledge_bases_are_not(app):
    store(app, "terms: {request: {en: Pull request, definition: A change, related: [bug]}}", "terms.yaml")
    kb = store(app, "acronyms: {PR: Pull request}\nterms: {bug: A fault}", "more.yaml")
    other = store(app, "acronyms: {PR: Public relations}", kb="press")
    assert headings(app.glossaries.consult(kb, "Who reads a PR?").entries) == [
        "Pull request (request)",
        "PR",
        "bug",
    ]
    assert meaning(app, "PR", "press") == ["PR: Public relations"]
    assert app.glossaries.consult(other, "What is a bug?") == GlossaryMatches()


def test_threads_that_ask_at_once_share_one_load(app, parses):
    kb, loaded = store(app, ENERGY), app.glossaries
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda _: headings(loaded.consult(kb, "IT?").defined), range(32)))
    assert (found, parses.call_count) == ([["IT"]] * 32, 1)


def test_a_stored_file_that_no_longer_reads_fails_no_question(app, caplog):
    store(app, ENERGY)
    execute(app, update(tables.originals).values(content=b"terms: ["))
    assert meaning(app, "SOC") == []
    assert "glossary.yaml" in caplog.text


def test_an_adapter_can_use_it_without_models():
    heavy = "{'numpy', 'ctranslate2', 'tokenizers', 'qdrant_edge', 'core.models'}"
    script = f"import sys, kb.glossary.glossaries; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "set()\n"
