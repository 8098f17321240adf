"""Reads a service's memory from outside it. Every figure is in MiB."""

import re
import subprocess
from collections.abc import Callable
from pathlib import Path

HEAP_MIB = 256
#: With the whole heap resident from the start, the rest of the resident set is native memory.
JAVA_OPTS = f"-Xms{HEAP_MIB}m -Xmx{HEAP_MIB}m -XX:+AlwaysPreTouch"


def sample(jvm: int, gpu: bool) -> dict[str, float]:
    """The CPU device's memory is native memory."""
    return {"heap": _live_heap(jvm), "native": _native(jvm)} | ({"device": device(jvm)} if gpu else {})


def peak_rise(jvm: int, work: Callable[[], object]) -> float:
    """How far the resident memory rises while the work is done."""
    process = Path("/proc", str(jvm))

    def peak() -> float:
        return int(re.findall(r"VmHWM:\s+(\d+)", (process / "status").read_text())[0]) / 1024

    (process / "clear_refs").write_text("5")
    before = peak()
    work()
    return peak() - before


def _live_heap(jvm: int) -> float:
    """A class histogram collects the garbage first, and ends with the total."""
    jcmd = Path(f"/proc/{jvm}/exe").resolve().with_name("jcmd")
    return int(_output(str(jcmd), str(jvm), "GC.class_histogram").split()[-1]) / 2**20


def _native(jvm: int) -> float:
    (kibibytes,) = re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{jvm}/status").read_text())
    return int(kibibytes) / 1024 - HEAP_MIB


def device(jvm: int, *workers: int) -> float:
    """What the driver counts against the service, and against those of the other processes that use a GPU."""
    listed = _output("nvidia-smi", "--query-compute-apps=pid,used_memory", "--format=csv,noheader,nounits")
    found = [(int(pid), int(size)) for pid, size in re.findall(r"^(\d+), (\d+)$", listed, re.MULTILINE)]
    if jvm not in dict(found):
        raise OSError(f"nvidia-smi does not list the process {jvm}; in a container, share the host's process ids")
    return sum(size for pid, size in found if pid in (jvm, *workers))


def _output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout
