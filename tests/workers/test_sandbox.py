"""What a real parser process can still do. A worker trusts its server, so a test can send code."""

import os
import platform
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from odysseus_web_mcp.workers import sandbox, seccomp
from odysseus_web_mcp.workers.child import start_child

if sys.platform != "linux" or platform.machine() not in seccomp.MACHINES:
    pytest.skip("the sandbox is for Linux on x86_64 and aarch64", allow_module_level=True)

# The next job's `perform` runs the test's code, and the worker's own loop sends the outcome.
_PROBE = """
import __main__, os, socket, subprocess, sys

def probe(job):
    try:
        names = dict(globals())
        exec(job.code, names)
        return names.get("outcome", "done")
    except OSError as error:
        return type(error).__name__

__main__.perform = probe
"""


class _Call:
    def __init__(self, function, *arguments):
        self._call = function, arguments

    def __reduce__(self):
        return self._call


async def in_a_worker(*snippets):
    worker, outcomes = await start_child("parser"), []
    try:
        for code in snippets:
            job = SimpleNamespace(size=10**7, code=code, set_up=_Call(exec, _PROBE, {}))
            await worker.send((job, 60))
            outcomes.append((await worker.receive())[0])
    finally:
        await worker.kill()
    return outcomes


def forbidden_acts(folder, port):
    kept, new = str(folder / "kept"), str(folder / "new")
    Path(kept).write_text("kept")
    return [
        f"socket.create_connection(('127.0.0.1', {port}))",
        f"open({new!r}, 'w')",
        f"open({kept!r}, 'r+')",
        f"os.remove({kept!r})",
        f"os.rename({kept!r}, {new!r})",
        f"os.mkdir({new!r})",
        f"os.symlink({kept!r}, {new!r})",
        "subprocess.run([sys.executable, '-V'])",
        "os.execv(sys.executable, [sys.executable, '-V'])",
    ]


async def test_a_parser_has_no_network_and_cannot_run_or_write(tmp_path, site):
    port, kept = int(site.url.rpartition(":")[2]), str(tmp_path / "kept")
    acts = [
        *forbidden_acts(tmp_path, port),
        f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))",
        "socket.socket(socket.AF_UNIX)",
        f"os.truncate({kept!r}, 0)",
        f"os.open({kept!r}, os.O_RDONLY | os.O_TRUNC)",
        f"os.chmod({kept!r}, 0o777)",
        f"os.utime({kept!r})",
        "os.fork() or os._exit(0)",
        "os.kill(os.getppid(), 0)",
        "from concurrent.futures import ThreadPoolExecutor as Pool\n"
        "Pool().submit(socket.socket).result()",
    ]
    outcomes = dict(zip(acts, await in_a_worker(*acts), strict=True))
    assert outcomes == dict.fromkeys(acts, "PermissionError")
    assert site.connections == 0
    assert os.listdir(tmp_path) == ["kept"] and Path(kept).read_text() == "kept"


async def test_landlock_holds_without_seccomp(tmp_path, site, monkeypatch):
    if sandbox.landlock_version() < 4:
        pytest.skip("this kernel's Landlock doesn't cover the network")
    startup = tmp_path / "startup"
    startup.mkdir()
    (startup / "sitecustomize.py").write_text(
        "from odysseus_web_mcp.workers import seccomp; seccomp.MACHINES.clear()"
    )
    monkeypatch.setenv("PYTHONPATH", str(startup))
    acts = forbidden_acts(tmp_path, int(site.url.rpartition(":")[2]))
    acts.append(f"open('/proc/{os.getpid()}/environ').read(1)")
    outcomes = await in_a_worker("socket.socket().close()", *acts)
    assert outcomes == ["done"] + ["PermissionError"] * len(acts)
    assert site.connections == 0


async def test_a_parser_still_imports_reads_and_runs_threads_and_sqlite(tmp_path):
    (tmp_path / "eng.traineddata").write_text("data")
    assert await in_a_worker(
        "import anydoc, liteparse, lxml.etree, PIL.Image, pypdf, pypdfium2, python_calamine",
        f"outcome = [open(entry).read() for entry in os.scandir({str(tmp_path)!r})]",
        "import numpy; from concurrent.futures import ThreadPoolExecutor as Pool\n"
        "outcome = Pool().submit(numpy.dot, [1, 2], [3, 4]).result()",
        # Without that pragma, a large sort would go to a temporary file.
        "import sqlite3; db = sqlite3.connect(':memory:'); db.execute('PRAGMA temp_store=MEMORY')\n"
        "outcome = db.execute('WITH t(n) AS (SELECT 1 UNION SELECT n + 1 FROM t LIMIT 9000) '\n"
        "  'SELECT count(DISTINCT randomblob(999)) FROM t').fetchone()",
    ) == ["done", ["data"], 11, (9000,)]


@pytest.mark.parametrize(
    ("machine", "header"),
    [("x86_64", "x86_64-linux-gnu/asm/unistd_64.h"), ("aarch64", "asm-generic/unistd.h")],
)
def test_the_numbers_are_those_of_the_kernels_headers(machine, header):
    path = Path("/usr/include", header)
    if not path.exists():
        pytest.skip(f"needs {path}")
    defined = re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", path.read_text())
    numbers = {name: int(number) for name, number in defined}
    numbers.setdefault("newfstatat", numbers.get("fstatat"))
    column, _, seccomp_call = seccomp.MACHINES[machine]
    ours = {name: row[column] for name, row in seccomp.CALLS.items()}
    assert ours == {name: numbers.get(name) for name in ours}
    assert seccomp_call == numbers["seccomp"]
