"""What the process benchmarks share: servers, clocks and the printed rows."""

import compileall
import itertools
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress

import psutil

from tests.support.launch import ROOT, Server, environment

MB = 1 << 20
SHORT_DEADLINE = {"FETCH_DEADLINE_S": 6}  # for a quick run of calls that never end
_serial = itertools.count()

# Hosts let Python cache bytecode. Without that, each process would compile every edited file.
compileall.compile_dir(ROOT / "src", quiet=1)


@contextmanager
def our_server(**settings):
    with tempfile.TemporaryDirectory() as state, Server(environment(state, **settings)) as server:
        yield server


def peer_environment(package, version, python=sys.executable):
    """The folder of programs of an environment that holds just this package."""
    folder = ROOT / "build" / "peers" / f"{package}-{version}"
    if not (folder / "installed").exists():
        subprocess.run([python, "-m", "venv", "--clear", folder], check=True)
        subprocess.run(
            [folder / "bin" / "pip", "install", "--quiet", f"{package}=={version}"], check=True
        )
        (folder / "installed").touch()
    return folder / "bin"


def uncached(url):
    return f"{url}?run={next(_serial)}"


def ms_of(function, *args, **kwargs):
    started = time.perf_counter()
    function(*args, **kwargs)
    return (time.perf_counter() - started) * 1000


def succeed(reply):
    assert reply["exit_code"] == 0, reply
    return reply


def fetch_ms(server, url=None, cache="miss", **arguments):
    """A quick error must not score as a quick answer."""
    started = time.perf_counter()
    reply = server.fetch(url=url, **arguments)
    ms = (time.perf_counter() - started) * 1000
    assert succeed(reply)["cache"] == cache and reply["evidence_id"], reply
    return ms


def p95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def spread(values, digits=1):
    """The median, then the lowest and the highest."""
    low, middle, high = min(values), statistics.median(values), max(values)
    return f"{middle:,.{digits}f} ({low:,.{digits}f}-{high:,.{digits}f})"


def ratios(numerators, denominators):
    return [a / b for a, b in zip(numerators, denominators, strict=True)]


def row(name, *cells):
    print(f"{name:<40}", " | ".join(cells), flush=True)


def pss_mb(server):
    total = 0
    for process in server.family():
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / MB


def cpu_s(server):
    return sum(sum(process.cpu_times()[:4]) for process in server.family())


@contextmanager
def peak_memory(server):
    """Yields a list whose one item is the highest PSS seen, in MB."""
    peak, done = [0.0], threading.Event()

    def watch():
        while not done.wait(0.02):
            peak[0] = max(peak[0], pss_mb(server))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()
