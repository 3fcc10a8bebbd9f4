"""Running a release of Footnote as its users do: by its command, and over HTTP."""

import re
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

import httpx

from tests.servers import free_port
from tests.standins.waiting import wait_until

KEY = "a-key-for-the-benchmarks-alone"
# The folder is named for this command alone, or the baseline would import the same code.
CURRENT = ["env", f"PYTHONPATH={Path(__file__).parents[1]}", sys.executable, "-m", "footnote"]


def run(command, env, *arguments):
    done = subprocess.run([*command, *arguments], env=_own(env), capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@contextmanager
def served(command, env):
    """A client of `footnote serve`, with the key and logged in to the dashboard, and the process's id."""
    port = free_port()
    env = _own(env) | {"PORT": str(port), "FOOTNOTE_API_KEY": KEY}
    with (
        TemporaryFile("a+") as log,
        subprocess.Popen([*command, "serve"], env=env, stdout=log, stderr=log) as process,
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}", headers={"Authorization": f"Bearer {KEY}"}, timeout=120
        ) as client,
    ):

        def login_form():
            if process.poll() is not None:
                log.seek(0)
                raise ChildProcessError(log.read())
            with suppress(httpx.ConnectError):
                return client.get("/dashboard/login").text

        try:
            log_in(client, wait_until(login_form, 120, "the server"))
            yield client, process.pid
        finally:
            process.terminate()


def log_in(client, form):
    csrf = re.search(r'name="csrf" value="(.*?)"', form)[1]
    assert client.post("/dashboard/login", data={"csrf": csrf, "key": KEY}).status_code == 303


def _own(env):
    return {name: value for name, value in env.items() if name != "PYTHONPATH"}
