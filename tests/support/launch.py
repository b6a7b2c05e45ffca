"""The real launcher as a child process, spoken to in bare JSON-RPC."""

import itertools
import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import Future
from pathlib import Path

import psutil
import pytest

from tests.support.loopback import require_local_providers

ROOT = Path(__file__).resolve().parents[2]
LAUNCHER = ROOT / "run-web-mcp.sh"
if sys.platform == "win32":  # it has no sh, so its users run the installed command
    LAUNCHER = Path(sys.executable).with_name("odysseus-web-mcp.exe")
needs_sh = pytest.mark.skipif(sys.platform == "win32", reason="needs the launcher, a sh script")
PATIENCE_S = 120  # only so that a hang fails the test: no test measures time


def environment(data_dir, **settings):
    """Settings are named without their WEB_MCP_ prefix. Every service must be on loopback."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("WEB_MCP_")
        and not name.endswith("_API_KEY")
        and name != "PYTHONUNBUFFERED"  # hosts don't set it, and it hides buffering faults
    }
    settings = {
        "DATA_DIR": data_dir,
        "ENV_FILE": os.devnull,
        "OCR_DATA": data_dir,  # none, whatever this machine has
        "SEARCH_PROVIDER_CHAIN": "searxng",
        "SITE_READERS": "false",
        "BROWSER_SANDBOX": "false",  # the pages are ours, and we may be root
        "ALLOW_PRIVATE": "127.0.0.1",
        **settings,
    }
    env = inherited | {
        name if name.endswith("_API_KEY") else f"WEB_MCP_{name}": str(value)
        for name, value in settings.items()
    }
    require_local_providers(env)
    return env


class Server:
    def __init__(self, env, command=(LAUNCHER,), cwd=None, version="2025-06-18", live=False):
        if not live:
            require_local_providers(env)
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 (closed by __exit__)
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            env=env,
            cwd=cwd,
        )
        self.notifications = queue.SimpleQueue()
        self._ids = itertools.count(1)
        self._waiting = {}
        self._sending = threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        hello = {"capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}
        self.greeting = self.request("initialize", protocolVersion=version, **hello)["result"]
        self.notify("notifications/initialized")

    def _read(self):
        try:
            for line in self.process.stdout:
                message = json.loads(line)  # anything else on stdout fails every waiting call
                if future := self._waiting.pop(message.get("id"), None):
                    future.set_result(message)
                else:
                    self.notifications.put(message)
        finally:
            for future in list(self._waiting.values()):
                future.set_exception(EOFError(f"the server ended: {self.stderr()[-2000:]}"))

    def send_line(self, line):
        with self._sending:
            self.process.stdin.write(line + b"\n")
            self.process.stdin.flush()

    def notify(self, method, **params):
        self.send_line(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode())

    def start(self, method, **params):
        future = Future()
        future.id = next(self._ids)
        self._waiting[future.id] = future
        message = {"jsonrpc": "2.0", "id": future.id, "method": method, "params": params}
        self.send_line(json.dumps(message).encode())
        return future

    def request(self, method, **params):
        return self.start(method, **params).result(PATIENCE_S)

    def start_fetch(self, **arguments):
        return self.start("tools/call", name="web_fetch", arguments=arguments)

    def fetch(self, **arguments):
        return reply_of(self.start_fetch(**arguments))

    def search(self, **arguments):
        return reply_of(self.start("tools/call", name="web_search", arguments=arguments))

    def family(self):
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def stderr(self):
        return os.pread(self._stderr.fileno(), 1 << 26, 0).decode()

    def stop(self):
        """Ends the input, as a host does, and returns the exit code."""
        self.process.stdin.close()
        return self.process.wait(PATIENCE_S)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        try:
            self.stop()
        finally:
            self.process.kill()
            self._reader.join(PATIENCE_S)
            self.process.stdout.close()
            self._stderr.close()


def text_of(future):
    (block,) = future.result(PATIENCE_S)["result"]["content"]
    return block["text"]


def reply_of(future):
    reply = json.loads(text_of(future))
    assert future.result()["result"].get("isError", False) == bool(reply["exit_code"])
    return reply


def survivors(processes, patience_s=20):
    def is_alive(process):
        try:
            # The first thread is a zombie while the others are still on their way out.
            return process.is_running() and (
                process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
            )
        except psutil.NoSuchProcess:
            return False

    give_up = time.monotonic() + patience_s
    while (alive := list(filter(is_alive, processes))) and time.monotonic() < give_up:
        time.sleep(0.05)
    return alive
