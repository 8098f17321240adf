"""A PostgreSQL and a SeaweedFS of our own on loopback, with an empty database and an empty bucket."""

import contextlib
import os
import random
import secrets
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.service import ROOT, StartError

USER = DATABASE = BUCKET = "warpline"
PORTS = 9


@dataclass
class Servers:
    port: int
    secret: str
    postgres: int = 0
    s3: int = 0

    @property
    def endpoint(self) -> str:
        return f"http://127.0.0.1:{self.port + 1}"

    def environment(self) -> dict[str, str]:
        """What points an instance at them."""
        settings = {
            "DATABASE_URL": f"jdbc:postgresql://127.0.0.1:{self.port}/{DATABASE}",
            "DATABASE_USER": USER,
            "DATABASE_PASSWORD": self.secret,
            "BUCKET_ENDPOINT": self.endpoint,
            "BUCKET_REGION": "us-east-1",
            "BUCKET_NAME": BUCKET,
            "BUCKET_ACCESS_KEY": USER,
            "BUCKET_SECRET_KEY": self.secret,
        }
        return {f"WARPLINE_CLUSTER_{name}": value for name, value in settings.items()}

    def sql(self, statements: str) -> list[str]:
        """The columns of the one row that they give."""
        command = ["psql", "-XqAt", "-h", "127.0.0.1", "-p", str(self.port), "-c", statements, DATABASE, USER]
        environment = {**os.environ, "PGPASSWORD": self.secret}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        return done.stdout.strip().split("|")

    def make_bucket(self) -> None:
        signed = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{USER}:{self.secret}"]
        put = ["curl", "--silent", "--fail", "--noproxy", "*", *signed, "-X", "PUT", f"{self.endpoint}/{BUCKET}"]
        subprocess.run(put, capture_output=True, check=True)


@contextlib.contextmanager
def running() -> Iterator[Servers]:
    servers = Servers(_free_ports(), secrets.token_hex())
    with (
        _server("postgres", servers.port, servers.secret, signal.SIGQUIT) as servers.postgres,
        _server("s3", servers.port + 1, servers.secret, signal.SIGKILL) as servers.s3,
    ):
        deadline = time.monotonic() + 120
        while True:
            try:
                servers.sql("select")
                servers.make_bucket()
                break
            except subprocess.CalledProcessError as error:
                if time.monotonic() > deadline:
                    raise StartError(f"{error.cmd[0]} found no server; this needs PostgreSQL and weed") from None
                time.sleep(0.2)
        yield servers


@contextlib.contextmanager
def _server(kind: str, port: int, secret: str, stop: signal.Signals) -> Iterator[int]:
    with (
        tempfile.TemporaryDirectory(prefix=f"warpline-{kind}.") as folder,
        Path(folder, "log").open("wb") as log,
        subprocess.Popen(
            [ROOT / "bin" / "test-server", kind, folder, str(port)],
            env={**os.environ, "TEST_SERVER_SECRET": secret},
            stdout=log,
            stderr=log,
        ) as process,
    ):
        try:
            yield process.pid
        finally:
            process.send_signal(stop)


def _free_ports() -> int:
    while True:
        first = random.randrange(20_000, 30_000)
        with contextlib.suppress(OSError):
            for port in range(first, first + PORTS):
                socket.create_server(("127.0.0.1", port)).close()
            return first


def cpu_seconds(pid: int) -> float:
    """Of a process and its children, those that have ended included."""
    ticks = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            if pid in (int(stat.parent.name), int(fields[1])):
                ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")
