"""Run commands and servers, and measure their time and memory."""

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil

from benchmarks.client import Client

_PROJECT = Path(__file__).parents[1]
_SAMPLE_SECONDS = 0.25
_START_SECONDS = 120
_SPARE_BYTES = 1 << 30  # a command that leaves the machine less is stopped

Command = Sequence[object]
Environment = Mapping[str, str] | None


class Failed(Exception):
    """A command or a server did not do its work."""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak
    output: str


class Server(NamedTuple):
    pid: int
    port: int
    start_seconds: float


def module(name: str, *arguments: object) -> Command:
    return [sys.executable, "-m", name, *arguments]


def megabytes(roots: Sequence[int]) -> float:
    """Return the PSS of these processes and their descendants: shared memory counts once."""
    family = set()
    for pid in roots:
        with suppress(psutil.NoSuchProcess):
            root = psutil.Process(pid)
            family |= {root, *root.children(recursive=True)}
    total = 0
    for process in family:
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # it is ending
            total += process.memory_full_info().pss
    return total / 1e6


def measure(
    command: Command, env: Environment = None, detached: Callable[[], list[int]] = list
) -> Cost:
    """Run a command. `detached` names processes that work for it outside its own tree."""
    words, peak = list(map(str, command)), 0.0
    started = time.perf_counter()
    process = subprocess.Popen(
        words, env=env, cwd=_PROJECT, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    with ThreadPoolExecutor(1) as pool:
        ending = pool.submit(lambda: (*process.communicate(), time.perf_counter()))
        while not wait([ending], _SAMPLE_SECONDS).done:
            peak = max(peak, megabytes([process.pid, *detached()]))
            if psutil.virtual_memory().available < _SPARE_BYTES:
                process.terminate()
    output, errors, ended = ending.result()
    if process.returncode:
        ending_line = f"ended with {process.returncode} at {peak:,.0f} MB"
        raise Failed(f"{' '.join(words)} {ending_line}\n{errors[-2000:]}")
    return Cost(ended - started, peak, output)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serving(command: Command, port: int, probe: str, env: Environment = None) -> Iterator[Server]:
    """Start a server, and yield once it has answered a request for `probe`."""
    words = list(map(str, command))
    started = time.perf_counter()
    with (
        TemporaryFile("w+") as log,
        subprocess.Popen(words, env=env, cwd=_PROJECT, stdout=log, stderr=log) as process,
    ):
        try:
            while not _answers(port, probe):
                if process.poll() is not None or time.perf_counter() > started + _START_SECONDS:
                    raise Failed(f"{' '.join(words)} did not start")
                time.sleep(0.02)
            yield Server(process.pid, port, time.perf_counter() - started)
        except Exception as error:
            log.seek(0)
            error.add_note(log.read()[-2000:])
            raise
        finally:
            process.terminate()


def _answers(port: int, path: str) -> bool:
    with suppress(ConnectionError), closing(Client(port)) as client:
        client.get(path)
        return True
    return False
