"""What the server takes from a child."""

import dataclasses
import importlib
import pickle
import pkgutil
import subprocess
import sys

import numpy
import pytest
import trio
from pypdf.generic import TextStringObject

from odysseus_web_mcp import messages
from odysseus_web_mcp.browser.messages import Finished, NavigationFailed
from odysseus_web_mcp.messages.documents import Kind, Link
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.workers.child import ChildDied, ChildProcess
from odysseus_web_mcp.workers.wire import HEADER_BYTES, BadMessage, WorkerBug, unpack
from tests.support.world import from_a_child


def naming(module, name):
    return memoryview(b"\x80\x05" + _text(module) + _text(name) + pickle.STACK_GLOBAL + b".")


def _text(text):
    return pickle.SHORT_BINUNICODE + bytes([len(text)]) + text.encode()


def test_a_message_survives_being_sliced():
    message = ("é\ud800😀" * 600_000, b"x" * 200_000, [Link(str(n), "a") for n in range(9000)])
    assert from_a_child(message) == message


def _message_dataclasses():
    found = pkgutil.walk_packages(messages.__path__, f"{messages.__name__}.")
    modules = [importlib.import_module(module.name) for module in found]
    kinds = {v for m in modules for v in vars(m).values() if dataclasses.is_dataclass(v)}
    return [kind for kind in kinds if isinstance(kind, type)]


def test_every_message_dataclass_is_taken_without_being_listed():
    kinds = _message_dataclasses()
    assert kinds and [unpack(naming(k.__module__, k.__name__)) for k in kinds] == kinds


def _setting_an_attribute(target):
    """`target` is the start of a pickle, which leaves one object on the stack."""
    state = pickle.NONE + pickle.EMPTY_DICT + _text("planted") + pickle.NEWTRUE + pickle.SETITEM
    return memoryview(target + state + pickle.TUPLE2 + pickle.BUILD + pickle.STOP)


def test_a_child_cannot_change_a_message_class():
    kinds = [*_message_dataclasses(), Link, Kind, Failure, WorkerBug, NavigationFailed, Finished]
    for kind in kinds:
        with pytest.raises(BadMessage):
            unpack(_setting_an_attribute(bytes(naming(kind.__module__, kind.__name__))[:-1]))
        assert not hasattr(kind, "planted")


def test_a_child_cannot_change_an_enums_member():
    member = bytes(naming(Kind.__module__, "Kind"))[:-1] + _text("pdf") + pickle.TUPLE1
    with pytest.raises(BadMessage, match="takes no attributes"):
        unpack(_setting_an_attribute(member + pickle.REDUCE))
    assert not hasattr(Kind.PDF, "planted")


def test_failures_arrive_whole():
    failure, finished, bug = from_a_child(
        (Failure(Code.BUSY, "Wait.", 503), Finished(1, NavigationFailed("u", "E")), WorkerBug("b"))
    )
    assert (failure.code, failure.message, failure.http_status) == (Code.BUSY, "Wait.", 503)
    assert (finished.outcome.error, str(bug)) == ("E", "b")


@pytest.mark.parametrize("padding", [0, 2_000_000])
def test_a_librarys_own_strings_and_numbers_arrive_plain(padding):
    sent = [TextStringObject("Title"), numpy.int64(3), numpy.float32(0.5), Kind.PDF, "x" * padding]
    got = from_a_child(sent)
    assert got == sent and list(map(type, got)) == [str, int, float, Kind, str]


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("os", "getcwd"),
        ("builtins", "getattr"),
        ("this", "s"),
        ("odysseus_web_mcp.workers.child", "ChildProcess"),
        ("odysseus_web_mcp.actors.system", "World"),
        ("odysseus_web_mcp.messages.settings", "Path"),
        ("odysseus_web_mcp.messages.requests", "dataclass"),
        ("odysseus_web_mcp.messages.failures", "Failure.__init__"),
        ("odysseus_web_mcp.messages.missing", "Thing"),
    ],
)
def test_any_other_name_is_refused(module, name):
    with pytest.raises(BadMessage):
        unpack(naming(module, name))
    assert "this" not in sys.modules


@pytest.mark.parametrize("data", [b"", b"not a pickle", bytes(naming("os", "getcwd"))])
async def test_a_child_that_sends_anything_else_counts_as_crashed(data):
    framed = len(data).to_bytes(HEADER_BYTES) + data
    code = f"import sys; sys.stdout.buffer.write({framed!r}); sys.stdout.flush(); sys.stdin.read()"
    command, pipe = [sys.executable, "-S", "-c", code], subprocess.PIPE
    child = ChildProcess(await trio.lowlevel.open_process(command, stdin=pipe, stdout=pipe))
    with pytest.raises(ChildDied) as raised:
        await child.receive()
    await child.kill()
    assert raised.type is ChildDied
