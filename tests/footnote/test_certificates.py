"""Every client trusts what the system trusts. Each run is a process, since some clients choose at import."""

import ssl
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

pytestmark = pytest.mark.needs("openssl")

CLIENTS = {
    "SLACK_API_URL": {"SLACK_BOT_TOKEN": "xoxb-1"},
    "DISCORD_API_URL": {"DISCORD_TOKEN": "token"},
    "OPENAI_BASE_URL": {},
    "QDRANT_URL": {},
    "FOOTNOTE_NOTION_API_URL": {"FOOTNOTE_NOTION_TOKEN": "token"},
    "HF_ENDPOINT": {"FOOTNOTE_EMBEDDING_MODEL": "nobody/nothing", "HF_HUB_OFFLINE": "0"},
}
# A test can't add to the system's store. This one, like macOS's, is known to truststore but not to OpenSSL.
PROGRAM = """
import contextlib, sys, time
from importlib import import_module
from footnote.cli.main import main

time.sleep = lambda _seconds: None  # between retries
if store := sys.argv[1]:
    api = import_module("truststore._api")
    api._configure_context = lambda tls: contextlib.nullcontext(tls.load_verify_locations(store))
for command in ("doctor", "models"):
    with contextlib.suppress(SystemExit):
        main([command])
"""


@pytest.mark.parametrize("trusted_by", ["the system", "SSL_CERT_FILE", "nobody"])
def test_every_client_checks_the_certificate(env, tmp_path, trusted_by):
    command = """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem
        -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"""
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    certificate, reached = str(tmp_path / "cert.pem"), set()

    class Refusing(BaseHTTPRequestHandler):
        def refuse(self):
            reached.add(self.path.split("/")[1])
            self.send_error(401)

        do_GET = do_POST = do_HEAD = refuse  # noqa: N815

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, tmp_path / "key.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        variables = {name: value for name, value in env.items() if "SSL_" not in name}
        variables["HF_HOME"] = str(tmp_path / "hub")
        for name, others in CLIENTS.items():
            variables |= {name: f"https://127.0.0.1:{server.server_port}/{name}", **others}
        if trusted_by == "SSL_CERT_FILE":
            variables[trusted_by] = certificate
        store = certificate if trusted_by == "the system" else ""
        ran = subprocess.run(
            [sys.executable, "-c", PROGRAM, store], env=variables, capture_output=True, text=True
        )
        server.shutdown()
    assert ran.returncode == 0, ran.stderr
    assert reached == (set() if trusted_by == "nobody" else set(CLIENTS)), ran.stdout + ran.stderr
