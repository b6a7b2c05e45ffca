"""What a child starts with, and what ends it."""

import struct
import sys
from importlib.util import cache_from_source
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

from odysseus_web_mcp.workers import bytecode
from odysseus_web_mcp.workers.child import start_child
from odysseus_web_mcp.workers.windows_job import WindowsJob


@pytest.mark.parametrize("program", ["parser", "browser"])
async def test_a_child_gets_only_the_variables_that_it_needs(program, monkeypatch):
    secrets = "PGPASSWORD DATABASE_URL BRAVE_API_KEY https_proxy PYTHON_SECRET WEB_MCP_PROXY"
    for name in secrets.split():
        monkeypatch.setenv(name, "s3cret")
    monkeypatch.setenv("TZ", "UTC")
    others = set(psutil.Process().children())
    child = await start_child(program)
    try:
        [process] = set(psutil.Process().children()) - others
        variables = process.environ()
    finally:
        await child.kill()
    assert "s3cret" not in variables.values() and variables["TZ"] == "UTC"


def test_late_imports_are_compiled_once(tmp_path, monkeypatch):
    source = tmp_path / "late" / "inner" / "part.py"
    source.parent.mkdir(parents=True)
    source.write_text("x = 1")
    (tmp_path / "late" / "__init__.py").write_text("not Python at all")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    bytecode.fill_cache(["not_installed", "late"])
    first = Path(cache_from_source(source)).stat()
    bytecode.fill_cache(["late"])
    assert Path(cache_from_source(source)).stat().st_ino == first.st_ino


@pytest.mark.skipif(sys.maxsize < 2**32, reason="the sizes are those of 64 bits")
def test_on_a_stand_in_for_windows_a_child_joins_a_job_that_dies_with_us():
    kernel32 = Mock(**{"CreateJobObjectW.return_value": 7, "OpenProcess.return_value": 8})
    WindowsJob(kernel32).add(1234)
    job, kind, limits, size = kernel32.SetInformationJobObject.call_args.args
    assert (job.value, kind, size) == (7, 9, 144)
    assert struct.unpack_from("I", limits, 16) == (0x3000,)
    assert kernel32.OpenProcess.call_args.args[2] == 1234
    assert [handle.value for handle in kernel32.AssignProcessToJobObject.call_args.args] == [7, 8]
    assert [call.args[0].value for call in kernel32.CloseHandle.call_args_list] == [8]


def test_a_refusal_from_windows_does_not_stop_the_child():
    kernel32 = Mock(**{"CreateJobObjectW.return_value": None, "OpenProcess.return_value": None})
    WindowsJob(kernel32).add(1234)
    assert not kernel32.AssignProcessToJobObject.called
