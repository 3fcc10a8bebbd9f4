"""Running the bot for a test: in this process, or as real processes."""

import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from threading import Event, Thread

import discord
import pytest

from core.settings import read_settings
from core.store import jobs
from footnote.background import start_workers
from footnote.serving import configured_adapters, run_adapters
from footnote.wiring import App
from tests.helpers import ROOT
from tests.standins.waiting import wait_until


@contextmanager
def serving(env, *chats):
    """What `footnote serve` does, on threads of this process."""
    for chat in chats:
        env = env | chat.env
    stopping = Event()
    with pytest.MonkeyPatch.context() as patch, App(read_settings(env)) as app:
        # The product points discord.py at the stand-in for the whole process; this undoes it afterwards.
        patch.setattr(discord.http.Route, "BASE", discord.http.Route.BASE)
        gateway = discord.gateway.DiscordWebSocket
        patch.setattr(gateway, "DEFAULT_GATEWAY", gateway.DEFAULT_GATEWAY)
        start_workers(app, app.repliers)
        thread = Thread(target=run_adapters, args=(configured_adapters(app), stopping))
        thread.start()
        try:
            for chat in chats:
                chat.ready()
            yield app
        finally:
            stopping.set()
            thread.join()


def settle(app, chat=None):
    """Wait until the bot has done all that it is going to do."""
    if chat:
        chat.has_taken_in()

    def idle():
        with app.database.read() as connection:
            return jobs.open_count(connection) == 0

    wait_until(idle, 60, "the jobs to end")


class Process:
    """A `footnote` command. Its log is shown if the test fails."""

    def __init__(self, env, *arguments, module="footnote", quiet=False):
        self._quiet = quiet
        self._log = TemporaryFile("a+")  # noqa: SIM115
        command = [sys.executable, "-m", module, *map(str, arguments)]
        self.popen = subprocess.Popen(
            command,
            env=env | {"PYTHONPATH": str(ROOT)},
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
        )

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        # Asked first, so that honcho takes its children with it.
        with suppress(subprocess.TimeoutExpired):
            self.stop()
        if failure or not self._quiet:
            print(self.log)
        self.close()

    def close(self):
        self.kill()
        self._log.close()

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()

    def wait_for_log(self, text):
        wait_until(lambda: text in self.log, 60, f"{text!r} in the log")

    def stop(self):
        """Ask it to stop, and return its exit code."""
        self.popen.send_signal(signal.SIGTERM)
        return self.popen.wait(40)

    def kill(self):
        self.popen.kill()
        self.popen.wait()
