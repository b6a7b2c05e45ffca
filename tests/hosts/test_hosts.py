"""The four real hosts, set up with the printed snippets, against a scripted model."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from odysseus_web_mcp.mcp_edge.schemas import INSTRUCTIONS
from tests.hosts.setups import MODULES, SETUPS
from tests.support.launch import LAUNCHER, ROOT

if not os.environ.get("TEST_HOSTS") or sys.platform != "linux":
    pytest.skip("runs real hosts: needs Linux, and TEST_HOSTS=1", allow_module_level=True)

from tests.hosts.conversation import LONG_PAGES, SEARCH_KEY, reply_in


@pytest.fixture(scope="module")
def isolated():
    """The command that runs another in a network namespace of its own."""
    if not MODULES.is_dir():
        pytest.skip("needs the hosts: see CONTRIBUTING.md")
    command = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    if not shutil.which("unshare") or subprocess.run([*command, "true"]).returncode:
        pytest.skip("this system gives no network namespace, and the hosts run nowhere else")
    subprocess.run([LAUNCHER, "--install"], check=True)  # it could not download from in there
    return command


@pytest.fixture(scope="module", params=SETUPS)
def received(request, isolated, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    conversation = [sys.executable, "-m", "tests.hosts.conversation", request.param, folder]
    subprocess.run([*isolated, *conversation], cwd=ROOT, check=True)
    return json.loads((folder / "received.json").read_text())


def test_the_model_knows_the_tools_at_its_first_request(received):
    request = json.dumps(received["first_request"])
    descriptions = ("Search the web for ranked sources", "Read a public URL")
    assert INSTRUCTIONS[:80] in request or all(text in request for text in descriptions)


def test_a_search_arrives_and_used_the_key_from_the_shell(received):
    assert reply_in(received["search"])["sources"][0]["url"].endswith("/short")
    assert SEARCH_KEY in received["search_headers"][0]["authorization"]


def test_a_fetch_arrives(received):
    assert reply_in(received["fetch"])["content"].startswith("# The Voyage")


@pytest.mark.parametrize("language", LONG_PAGES)
def test_a_long_page_arrives_whole(received, language):
    text = "".join(reply_in(window)["content"] for window in received[language])
    assert text == "\n\n".join(["# Log", *LONG_PAGES[language]])
