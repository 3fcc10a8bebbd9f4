"""Throwaway Postgres and Redis servers on free loopback ports, from the programs on PATH.

    with Postgres() as postgres, Redis() as redis:
        postgres.url, redis.url
        postgres.create_database()      the URL of a new, empty database; pgvector is available, not created
        redis.flush()
        postgres.stop(); postgres.start()       same port, same data; `stop(crash=True)` skips the shutdown

Redis saves its data on `stop()` only, so a crash loses what came since the last clean stop.
A missing program, or a Postgres without pgvector, skips the test; with CI set, it fails.
"""

import contextlib
import itertools
import os
import pwd
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.needs import program, unavailable
from tests.standins.waiting import wait_until

START_TIMEOUT = 60
STOP_TIMEOUT = 20


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class _Server:
    def __enter__(self):
        self.port = free_port()
        self._process = None
        with contextlib.ExitStack() as cleanup:
            # Not pytest's tmp_path: only its owner may enter that, and Postgres may run as another user.
            self._folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="footnote-server-")))
            cleanup.callback(self.stop, crash=True)
            self._set_up()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception):
        self._cleanup.close()

    def start(self):
        assert self._process is None, f"{type(self).__name__} is already running"
        log = self._folder / "log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                self._command(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                **self._process_options(),
            )
        wait_until(
            lambda: self._process.poll() is not None or self._is_ready(),
            START_TIMEOUT,
            f"{type(self).__name__} to start",
            details=log.read_text,
        )
        assert self._process.poll() is None, f"{type(self).__name__} exited:\n{log.read_text()}"

    def stop(self, crash=False):
        if not self._process:
            return
        try:
            self._shut_down(crash)
            self._process.wait(STOP_TIMEOUT)
        finally:
            self._process.kill()
            self._process.wait()
            self._process = None

    def _process_options(self):
        return {"cwd": self._folder}


class Postgres(_Server):
    durable = False  # whether a commit waits for the disk

    @property
    def url(self):
        return self._url_of("postgres")

    def create_database(self):
        name = f"test_{next(self._numbers)}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url_of(name)

    def _url_of(self, database):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def _process_options(self):
        if os.geteuid() != 0:
            return {"cwd": self._folder}
        # Postgres refuses to run as root.
        nobody = pwd.getpwnam("nobody")
        return {"cwd": self._folder, "user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def _set_up(self):
        self._numbers = itertools.count(1)
        initdb = Path(program("initdb")).resolve()
        # Taken from beside initdb, since PATH may hold several versions.
        self._postgres = initdb.with_name("postgres")
        options = self._process_options()
        if "user" in options:
            os.chown(self._folder, options["user"], options["group"])
        arguments = [
            "-D",
            "data",
            "-U",
            "postgres",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync",
        ]
        result = subprocess.run([initdb, *arguments], capture_output=True, text=True, **options)
        assert result.returncode == 0, f"initdb failed:\n{result.stderr}"
        self.start()
        with psycopg.connect(self.url) as connection:
            vector = connection.execute(
                "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"
            ).fetchone()
        if not vector:
            unavailable(f"{self._postgres} has no pgvector")

    def _command(self):
        settings = [
            "listen_addresses=127.0.0.1",
            "unix_socket_directories=",
            f"fsync={'on' if self.durable else 'off'}",
            "max_connections=200",
        ]
        return [self._postgres, "-D", "data", "-p", str(self.port), *(f"--{setting}" for setting in settings)]

    def _is_ready(self):
        try:
            psycopg.connect(self.url, connect_timeout=2).close()
        except psycopg.OperationalError:
            return False
        return True

    def _shut_down(self, crash):
        # Both end the backends too, which SIGKILL would leave running.
        self._process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)


class Redis(_Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def flush(self):
        with self._client() as client:
            client.flushall()

    def _client(self):
        return redis.Redis("127.0.0.1", self.port, socket_timeout=5, retry=Retry(NoBackoff(), 0))

    def _set_up(self):
        self.start()

    def _command(self):
        address = ["--bind", "127.0.0.1", "--port", str(self.port)]
        return [program("redis-server"), *address, "--save", "", "--shutdown-on-sigterm", "save"]

    def _is_ready(self):
        try:
            with self._client() as client:
                return client.ping()
        except (redis.ConnectionError, redis.TimeoutError):
            return False

    def _shut_down(self, crash):
        self._process.send_signal(signal.SIGKILL if crash else signal.SIGTERM)


class TlsRedis(Redis):
    """As on Heroku: a password, and TLS alone, with a self-signed certificate."""

    password = "open-sesame"

    @property
    def url(self):
        return f"rediss://:{self.password}@127.0.0.1:{self.port}/0"

    @property
    def certificate(self):
        return self._folder / "cert.pem"

    def _client(self):
        return redis.Redis.from_url(self.url, ssl_ca_certs=self.certificate, retry=Retry(NoBackoff(), 0))

    def _set_up(self):
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
        names = "-subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
        command = [program("openssl"), *request.split(), *names.split()]
        subprocess.run(command, cwd=self._folder, check=True, capture_output=True)
        self.start()

    def _command(self):
        tls = f"--port 0 --tls-port {self.port} --tls-cert-file cert.pem --tls-key-file key.pem"
        return [*super()._command(), *tls.split(), "--tls-auth-clients", "no", "--requirepass", self.password]
