"""The keys here are random bytes in the right shape, put together so that no scanner takes them for real."""

import json
import random
import string
import textwrap
from base64 import b64encode

import pytest

from kb.readers import read_document
from kb.secrets import BLANK, why_secret, without_secrets
from tests.samples import make_pdf

_chance = random.Random(1)


def token(length, letters=string.ascii_letters + string.digits):
    return "".join(_chance.choices(letters, k=length))


def armoured(body, kind="RSA PRIVATE KEY"):
    return f"-----BEGIN {kind}-----\n{body}\n-----END {kind}-----\n"


LINES = textwrap.wrap(b64encode(_chance.randbytes(610)).decode(), 64)
KEY = armoured("\n".join(LINES))
ENCRYPTED = armoured("Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,4EC2\n\n" + "\n".join(LINES))
GITHUB = "ghp" + "_" + token(36)
AWS = token(40)

SECRET_FILES = {
    "ops/secrets.yaml": "database: swordfish",
    "Credentials.JSON": "{}",
    ".env.production": "A=1",
    "id_ed25519": "",
    "notes.md": KEY,
    "from-powershell.txt": KEY.replace("\n", "\r\n").encode("utf-16"),
    "bundle.txt": armoured("\n".join(LINES), "CERTIFICATE") + KEY,
    "project-4711.json": json.dumps({"type": "service_account", "private_key": KEY}),
    "aws.ini": f"[default]\naws_access_key_id = AKIA{token(16, string.ascii_uppercase)}\n"
    f"aws_secret_access_key = {AWS}",
    "db-credentials.toml": 'host = "db"\nport = 5432\nuser = "app"\npassword = "swordfish"',
    "export.csv": "name,url,username,password\nBank,https://bank.test,ann,swordfish",
    "passwords.txt": "Bank: ann / Sw0rdfish!\nRouter: hunter2222",
    "bot.txt": GITHUB,
    "db.yaml": "apiVersion: v1\nkind: Secret\ndata:\n  db: c3dvcmRmaXNo",
}
CONTENT = {
    "handbook.md": "# Office\nThe wifi password is sunflower42.\n\nPrinter password: Ink4ever!",
    "wifi-password.txt": "Password: sunflower42",
    "office.yaml": f"admin: Ann\nwifi:\n  name: Office\n  password: {token(24)}",
    "secrets.md": "# Secrets\nKeep them in the vault. A key starts with -----BEGIN RSA PRIVATE KEY-----.",
    "passwords.txt": "Choose a long password.\nChange it if it leaks.",
    "secrets.example.yaml": "db_password: hunter22",
    "tutorial.md": armoured(f"{LINES[0]}\n{LINES[1]}\n...")
    + "Set `SLACK_TOKEN=xoxb-your-token-goes-right-here` and `api_key: <key>`, the id AKIAIOSFODNN7EXAMPLE,"
    " and postgres://ann:hunter22@localhost/db. See sk-learn-and-other-libraries-compared.",
    "compose.yaml": "db:\n  password: ${DB_PASSWORD}\n  secret: true",
    "de.json": '{"password": "Passwort", "token": "Marke", "wrong_password": "2 tries are left"}',
    "tokens.json": '{"colour": {"token": "blue-500"}}',
    "settings.py": 'DB_PASSWORD = os.environ["DB_PASSWORD"]',
    "client.js": "const password = readPasswordFromTheKeychain;",
    "server.txt": armoured("\n".join(LINES), "CERTIFICATE"),
}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.mark.parametrize("name", SECRET_FILES)
def test_a_file_of_credentials_is_known_by_its_name_or_its_content(name):
    assert "not indexed" in why_secret(name, as_bytes(SECRET_FILES[name]))


@pytest.mark.parametrize("name", CONTENT)
def test_examples_and_passwords_for_everyone_are_content(name):
    content = CONTENT[name].encode()
    assert why_secret(name, content) is None
    reading = read_document(name, content)
    assert without_secrets(name, reading) == reading


@pytest.mark.parametrize(
    ("name", "content", "secrets"),
    [
        ("deploy.md", f"Before.\n\n```\n{KEY}```\n\nUse {GITHUB}. After.", [*LINES, GITHUB]),
        ("deploy.md", "Before.\n\n" + KEY.replace("\n", "\n\n") + "After.", LINES),
        ("deploy.html", f"<p>Before.<p>{ENCRYPTED}<p>After.", LINES),
        ("deploy.pdf", make_pdf(["Before.", f"Use {GITHUB}", "After."]), [GITHUB]),
        ("run.md", f"Before. postgres://app:Sw0rdfish@db.corp/x, API key: {AWS}. After.", ["Sw0rdfish", AWS]),
        ("app.yaml", "a: Before.\ndatabase:\n  password: swordfish\nz: After.", ["swordfish"]),
        ("app.ini", "a=Before.\n[wifi]\nname=x\n[db]\npassword=hunter22\nz=After.", ["hunter22"]),
    ],
    ids=["fenced", "a paragraph a line", "on one line", "pdf", "address", "yaml", "ini"],
)
def test_a_secret_in_a_good_document_is_blanked_and_the_rest_is_kept(name, content, secrets):
    assert why_secret(name, as_bytes(content)) is None
    reading = without_secrets(name, read_document(name, as_bytes(content)))
    text = " ".join(block.text for block in reading.blocks)
    assert [secret for secret in secrets if secret in text] == []
    assert all(kept in text for kept in ("Before.", BLANK, "After."))
    assert "secret" in reading.warnings[-1]
