"""Each way to install, outside the checkout, must run the main job. These download packages."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.launch import ROOT, Server, environment
from tests.support.node import CLIENTS, needs_node_clients
from tests.support.pages import SHELL, article, searxng_reply
from tests.support.pdfs import make_pdf

pytestmark = pytest.mark.skipif(
    not (os.environ.get("TEST_INSTALLS") and shutil.which("uv")),
    reason="downloads packages: needs uv, and TEST_INSTALLS=1",
)


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture
def env(site, tmp_path):
    pages = [
        site.page("/", article()),
        site.page("/pdf", make_pdf(["Land ho."]), "application/pdf"),
    ]
    site.page("/search", searxng_reply(pages))
    return environment(tmp_path / "data", SEARXNG_URL=site.url)


def assert_main_job(command, env):
    with Server(env, command, cwd="/") as server:
        page, pdf = (server.fetch(url=s["url"]) for s in server.search(queries="trio")["sources"])
    assert page["content"].startswith("# The Voyage") and "About us" not in page["content"]
    assert pdf["content"] == "[Page 1]\nLand ho."


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "a folder with spaces"
    for name in run("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    return folder


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, ROOT / "release" / "build.py", "--owner", "an-owner", "--output", folder)
    return folder


def test_first_launches_at_once_through_a_symlink_then_a_move(checkout, env, tmp_path):
    (checkout / ".env").write_text(f"WEB_MCP_SEARXNG_URL={env.pop('WEB_MCP_SEARXNG_URL')}\r\n")
    del env["WEB_MCP_ENV_FILE"]
    link = tmp_path / "link"
    link.symlink_to(Path(checkout.name, "run-web-mcp.sh"))
    with ThreadPoolExecutor() as pool:
        list(pool.map(assert_main_job, [[link]] * 3, [env] * 3))
    again = subprocess.run([link, "--version"], env=env | {"PATH": ""}, capture_output=True)
    assert (again.returncode, again.stderr) == (0, b"")
    moved = checkout.rename(tmp_path / "moved")
    assert_main_job([moved / "run-web-mcp.sh"], env)


def test_without_uv_an_interrupted_install_is_finished(checkout, env, tmp_path):
    tools = tmp_path / "bin"
    tools.mkdir()
    (tools / "uv").symlink_to(shutil.which("false"))  # shadows any real one
    (tools / "python3").symlink_to(Path(sys.executable).resolve())
    env["PATH"] = f"{tools}:{env['PATH']}"
    launcher = checkout / "run-web-mcp.sh"
    with subprocess.Popen([launcher, "--install"], env=env, start_new_session=True) as first:
        while not (checkout / ".venv" / "installed").exists() and first.poll() is None:
            time.sleep(0.05)
        os.killpg(first.pid, signal.SIGKILL)
    assert run(launcher, "--install", env=env) == ""
    assert (checkout / ".venv" / "bin" / "pip").exists()
    assert_main_job([launcher], env)


def test_a_venv_that_the_user_made_is_taken_as_it_is(checkout, env):
    run("uv", "venv", "--quiet", "--python", sys.executable, ".venv", cwd=checkout)
    run("uv", "pip", "install", "--quiet", "--python", ".venv", "-e", ".", cwd=checkout)
    assert_main_job([checkout / "run-web-mcp.sh"], env | {"UV_OFFLINE": "1", "UV_NO_CACHE": "1"})


def test_the_wheel(dist, env, tmp_path):
    (wheel,) = dist.glob("*.whl")
    run("uv", "venv", "--quiet", "--python", sys.executable, tmp_path / "venv")
    run("uv", "pip", "install", "--quiet", "--python", tmp_path / "venv", wheel)
    command = tmp_path / "venv" / "bin" / "odysseus-web-mcp"
    assert_main_job([command], env)
    assert str(command) in run(command, "config", "cursor", env=env)
    packed = {name.partition("/")[2] for name in zipfile.ZipFile(wheel).namelist()}
    assert set(run("git", "ls-files", cwd=ROOT / "src").split()) <= packed


def test_uvx_from_a_git_url(checkout, env):
    git = ("git", "-c", "user.name=tests", "-c", "user.email=tests@example.com", "-C", checkout)
    for step in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "-m", "All"]):
        run(*git, *step)
    env["UV_PYTHON"] = sys.executable
    command = ["uvx", "--from", f"git+{checkout.as_uri()}", "odysseus-web-mcp"]
    (entry,) = json.loads(run(*command, "config", "cursor", env=env))["mcpServers"].values()
    assert entry["args"] == command[1:]
    assert_main_job([entry["command"], *entry["args"]], env)


@needs_node_clients
def test_the_bundle(dist, env, site, tmp_path):
    (bundle,) = dist.glob("*.mcpb")
    folder, mcpb = tmp_path / "unpacked", CLIENTS / "node_modules" / ".bin" / "mcpb"
    run(mcpb, "unpack", bundle, folder)
    run(mcpb, "validate", folder / "manifest.json")
    assert not list(folder.rglob("site-packages"))
    config = json.loads((folder / "manifest.json").read_text())["server"]["mcp_config"]
    command = [config["command"], *(a.replace("${__dirname}", str(folder)) for a in config["args"])]
    env = dict.fromkeys(config["env"], "") | env  # as settings that were left blank arrive
    assert_main_job(command, env)
    if shutil.which("chromium"):
        site.page("/app.js", f"document.body.innerHTML = `{article()}`", "text/javascript")
        with Server(env | {"WEB_MCP_RENDER_ENABLED": "true"}, command) as server:
            assert server.fetch(url=site.page("/app", SHELL))["rendered"]


def test_the_registry_entry_gets_its_owner_and_the_bundles_hash(dist):
    entry = json.loads((dist / "server.json").read_text())
    (bundle,), (wheel,) = dist.glob("*.mcpb"), dist.glob("*.whl")
    assert entry["name"] == "io.github.an-owner/odysseus-web-mcp" and "OWNER" not in str(entry)
    assert entry["packages"][1]["fileSha256"] == hashlib.sha256(bundle.read_bytes()).hexdigest()
    with zipfile.ZipFile(wheel) as files:
        metadata = files.read(next(name for name in files.namelist() if name.endswith("METADATA")))
    assert f"mcp-name: {entry['name']}".encode() in metadata
