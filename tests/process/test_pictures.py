"""A picture on each way out: MCP, the command line and Python."""

import base64
import json
import subprocess

from odysseus_web_mcp import Web
from tests.support.images import image_file
from tests.support.launch import LAUNCHER, PATIENCE_S, environment
from tests.support.pdfs import make_pdf


def test_a_host_gets_an_image_block_after_the_text(server, site):
    url = site.page("/a.pdf", make_pdf(["Land ho."]), "application/pdf")
    call = server.start_fetch(url=url, view="image")
    text, image = call.result(PATIENCE_S)["result"]["content"]
    assert (image["type"], image["mimeType"]) == ("image", "image/png")
    assert base64.b64decode(image["data"]).startswith(b"\x89PNG")
    assert json.loads(text["text"])["image"].keys() == {"page", "mime_type", "width", "height"}


def test_the_command_line_saves_the_bytes_that_python_returns(site, tmp_path):
    url, env = site.page("/a", image_file("GIF"), "image/gif"), environment(tmp_path / "data")
    command = [LAUNCHER, "fetch", url, "--json", "--output", tmp_path / "a.png"]
    reply = json.loads(subprocess.check_output(command, env=env, timeout=PATIENCE_S))
    assert reply["image"]["file"] == str(tmp_path / "a.png")
    with Web(env) as web:
        assert web.fetch(url)["image"]["data"] == (tmp_path / "a.png").read_bytes()
