"""Counts background jobs a second on one, two and three instances, and works out where the queue would saturate."""

import argparse
import contextlib
import datetime
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from warpline import WarplineError

from bench import report
from harness import servers
from harness.client import Client, Connection
from harness.command import run_main
from harness.servers import Servers, cpu_seconds
from harness.service import Service

CLIENTS = 6
SETTINGS = ["--warpline.jobs.workers=4"]
COUNTERS = "select pg_snapshot_xmax(pg_current_snapshot()), pg_current_wal_insert_lsn() - '0/0'"
# Only a transaction that holds a tenant's row, or waits for its holder, has this lock on the table.
LOCKED_SHARE = """
create function pg_temp.locked_share() returns float language plpgsql as $$
declare samples int = 0; locked int = 0; stop timestamptz = clock_timestamp() + interval '{seconds} seconds';
begin
    while clock_timestamp() < stop loop
        perform pg_sleep(0.004 * random());
        samples = samples + 1;
        locked = locked + (exists (
            select from pg_locks where relation = 'tenants'::regclass and mode = 'RowExclusiveLock'))::int;
    end loop;
    return locked::float / samples;
end $$;
select pg_temp.locked_share()"""


@dataclass
class Round:
    """But for the rate, each is a job's share."""

    rate: float
    instances_ms: float
    database_ms: float
    bucket_ms: float
    commits: float
    log_bytes: float


class Caller(Connection):
    """Submits sums in the background, and checks their answers."""

    def submit(self, number: int) -> str:
        reply = self.call("POST", "/v1/ops/add", {"a": [1, 2], "b": number}, {"Prefer": "respond-async"})
        return str(reply.accepted().json["id"])

    def check(self, number: int, job: str) -> None:
        ended = self.call("GET", f"/v1/jobs/{job}?wait=60").accepted().json
        if ended["status"] != "succeeded" or ended["outputs"]["result"]["data"] != [number + 1, number + 2]:
            raise WarplineError(f"the job {number} gave {ended}")

    def has_jobs(self, status: str) -> bool:
        return bool(self.call("GET", f"/v1/jobs?status={status}&limit=1").accepted().json["jobs"])


def _round(shared: Servers, instances: Sequence[Service], count: int) -> Round:
    def counters() -> list[float]:
        cpu = [sum(cpu_seconds(each.jvm()) for each in instances), cpu_seconds(shared.postgres), cpu_seconds(shared.s3)]
        return [*(seconds * 1e3 for seconds in cpu), *map(float, shared.sql(COUNTERS))]

    def submit(client: int) -> dict[int, str]:
        with contextlib.closing(Caller(instances[client % len(instances)].port)) as caller:
            return {number: caller.submit(number) for number in range(client, count, CLIENTS)}

    before, started = counters(), time.time()
    with ThreadPoolExecutor(CLIENTS) as clients:
        jobs = {number: job for part in clients.map(submit, range(CLIENTS)) for number, job in part.items()}
    with contextlib.closing(Caller(instances[0].port)) as caller:
        while caller.has_jobs("queued") or caller.has_jobs("running"):
            time.sleep(0.2)
        while shared.sql("select exists (select from blobs where state <> 'live')") != ["f"]:
            time.sleep(0.5)
        after = counters()
        for number, job in jobs.items():
            caller.check(number, job)
    seconds = float(shared.sql("select max(finished_at) from jobs")[0]) / 1e3 - started
    return Round(count / seconds, *((late - early) / count for early, late in zip(before, after, strict=True)))


def _lock_ms(shared: Servers, instance: Service, seconds: int) -> float:
    """How long a job holds its tenant's row. Jobs go one at a time, so that no holder waits for a core."""
    with ThreadPoolExecutor(1) as sampler, contextlib.closing(Caller(instance.port)) as caller:
        share, jobs, started = sampler.submit(shared.sql, LOCKED_SHARE.format(seconds=seconds)), 0, time.perf_counter()
        while not share.done():
            caller.check(jobs, caller.submit(jobs))
            jobs += 1
        return float(share.result()[0]) * (time.perf_counter() - started) * 1e3 / jobs


def _block(found: dict[int, Round], lock_ms: float, machine: str) -> str:
    heading = ["Instances", "Jobs a second", "CPU a job: instances", "PostgreSQL", "SeaweedFS", "Commits a job", "Log"]
    lines = [
        [
            str(count),
            f"{it.rate:.0f}",
            *(f"{ms:.1f} ms" for ms in (it.instances_ms, it.database_ms, it.bucket_ms)),
            f"{it.commits:.1f}",
            f"{it.log_bytes / 1024:.1f} KiB",
        ]
        for count, it in found.items()
    ]
    most = found[max(found)]
    cores = most.rate * (most.instances_ms + most.database_ms + most.bucket_ms) / 1e3
    estimates = [
        f"- With {max(found)} instances, they and the two servers together kept {cores:.1f} of the"
        f" {os.cpu_count()} cores busy.",
        f"- A job holds its tenant's row for {lock_ms:.1f} ms, so **one tenant's queue saturates near"
        f" {1e3 / lock_ms:,.0f} jobs a second**, however many instances there are. That is {1e3 / lock_ms:,.0f} workers"
        " on jobs of one second.",
        f"- Over all tenants, **each core of the database carries about {1e3 / most.database_ms:,.0f} jobs a second**,"
        f" with {most.commits * 1e3 / most.database_ms:,.0f} commits and"
        f" {most.log_bytes * 1e3 / most.database_ms / 2**20:.1f} MiB of log a second.",
    ]
    measured = f"Measured on {datetime.date.today().isoformat()} on {machine}."
    return "\n\n".join([report.table(heading, lines), "\n".join(estimates), measured])


def _describe(shared: Servers, instance: Service) -> str:
    ours = ", ".join(map(" ".join, Client(instance.port).versions().items()))
    weed = subprocess.run(["weed", "version"], capture_output=True, text=True, check=True).stdout.split()[2]
    postgres = shared.sql("show server_version")[0].split()[0]
    return f"{os.cpu_count()} cores, with {ours}, PostgreSQL {postgres}, SeaweedFS {weed}"


def main(logs: Path) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.cluster", description=__doc__)
    parser.add_argument("--rehearse", action="store_true", help="few jobs, and nothing is written")
    rehearse = parser.parse_args().rehearse
    warm_up, jobs, rounds, sampling = (6, 24, 1, 2) if rehearse else (2000, 1000, 3, 15)
    found: dict[int, Round] = {}
    with servers.running() as shared, contextlib.ExitStack() as running:
        instances: list[Service] = []
        for count in (1, 2, 3):
            log = logs / f"{count}.log"
            instances.append(running.enter_context(Service("cpu", log, SETTINGS, shared.environment())))
            instances[-1].await_ready(300)
            _round(shared, instances, warm_up * count)
            timed = [_round(shared, instances, jobs) for _ in range(rounds)]
            median = statistics.median_low(each.rate for each in timed)
            found[count] = next(each for each in timed if each.rate == median)
            print(f"{count} of 3: {found[count]}", file=sys.stderr)
        block = _block(found, _lock_ms(shared, instances[0], sampling), _describe(shared, instances[0]))
    print(block)
    if not rehearse:
        report.fill(report.DOCS, {"cluster": block})
    return 0


if __name__ == "__main__":
    run_main(main)
