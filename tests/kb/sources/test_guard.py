"""Every name here resolves to this test's own servers, so not even a broken guard could reach further."""

import socket
import ssl
import subprocess
from ipaddress import ip_address

import pytest

from core.errors import FootnoteError
from core.settings import read_settings
from core.store import tables
from kb.sources.connector import locate
from kb.sources.fetching import Fetcher
from kb.sources.guard import is_public
from tests.helpers import rows
from tests.kb.sources.site import Site, forwarding, html, redirect, sitemap
from tests.kb.watching import indexed

REFUSAL = "is not a public address"


@pytest.fixture(autouse=True)
def lookups(monkeypatch):
    """The fake resolver, and the names it was asked for."""
    asked = []

    def resolve(host, port, *_, **__):
        asked.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return asked


@pytest.fixture
def chat(make_follower):
    """The one allowed name plays the part of a public site."""
    return make_follower(FOOTNOTE_ALLOWED_HOSTS="Docs.localhost")


def named(name, site):
    return f"http://{name}.localhost:{site.server_port}"


def test_only_addresses_of_the_open_internet_are_public():
    public = "8.8.8.8 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808"
    private = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1
        192.0.0.192 255.255.255.255 168.63.129.16 :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1
        ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1"""
    assert [text for text in f"{public} {private}".split() if is_public(ip_address(text))] == public.split()


@pytest.mark.parametrize(
    "location",
    [
        ".",
        "/srv/docs",
        "file:///srv/docs",
        "ftp://h/a",
        "git@h:a/b.git",
        "https://h/a.git",
        "git+https://h/a",
    ],
)
def test_chat_may_give_only_web_addresses(location):
    with pytest.raises(FootnoteError, match="http:// or https://"):
        locate(location, read_settings({}), trusted=False)


def test_a_private_address_is_refused_before_any_request_however_it_is_written(app, chat, site):
    site.pages["/a"] = html("Secret.")
    for url in (site.url, named("intranet", site), f"http://docs.localhost@{site.host}"):
        assert REFUSAL in chat.add(f"{url}/a", trusted=False).error
    assert (site.requests, rows(app, tables.sources)) == ([], [])


def test_redirects_robots_txt_sitemap_entries_and_later_syncs_are_guarded(
    app, chat, follower, site, other_site
):
    private = named("intranet", other_site)
    site.pages |= {
        "/sitemap.xml": sitemap("/pages.xml", f"{private}/pages.xml", index=True),
        "/pages.xml": sitemap("/a", "/moved", "/stub", f"{private}/b"),
        "/a": html("Apples."),
        "/moved": redirect(f"{other_site.url}/b"),
        "/stub": forwarding(f"{other_site.url}/b"),
    }
    report = chat.add(f"{named('docs', site)}/sitemap.xml", trusted=False)
    assert [REFUSAL in failure for failure in report.failures] == [True] * 4
    site.pages["/robots.txt"] = redirect(f"{private}/robots.txt")
    assert REFUSAL in chat.sync().error
    assert other_site.requests == []

    site.requests.clear()
    assert REFUSAL in follower.sync().error  # the name is no longer allowed
    assert (site.requests, list(indexed(app).values())) == ([], ["Apples."])


def test_the_address_that_was_checked_is_the_one_connected_to_and_no_proxy_is(
    site, other_site, lookups, monkeypatch
):
    monkeypatch.setenv("http_proxy", other_site.url)
    monkeypatch.setenv("no_proxy", "nothing.localhost")
    url = named("docs", site)
    Fetcher(url, ["127.0.0.0/8"]).get(url, 100)
    assert lookups == ["docs.localhost", "127.0.0.1"]
    assert (len(site.requests), other_site.requests) == (1, [])
    Fetcher(url, None).get(url, 100)
    assert other_site.paths == [url]


def test_chat_cannot_borrow_the_operators_trust(app, follower, site):
    site.pages["/a"] = html("Apples.")
    follower.add(f"{site.url}/a")
    site.requests.clear()
    assert REFUSAL in follower.add(f"{site.url}/a", trusted=False).error
    assert site.requests == []
    assert follower.sync().unchanged == 1


@pytest.mark.needs("openssl")
def test_https_is_guarded_and_its_certificate_is_checked_against_the_name(tmp_path, monkeypatch):
    command = """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem
        -out cert.pem -subj /CN=docs.localhost -addext subjectAltName=DNS:docs.localhost"""
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")

    with Site(tls) as site:
        site.pages["/a"] = "Apples."

        def get(name, allowed):
            url = f"https://{name}.localhost:{site.server_port}/a"
            return Fetcher(url, allowed).get(url, 100).body

        assert get("docs", ["127.0.0.1"]) == b"Apples."
        with pytest.raises(FootnoteError, match="certificate"):
            get("other", ["127.0.0.1"])
        with pytest.raises(FootnoteError, match=REFUSAL):
            get("docs", [])
