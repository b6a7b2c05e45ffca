"""Runs one host through the script, and writes down what the model received.

    unshare --net python -m tests.hosts.conversation HOST FOLDER

The hosts contact their makers' servers, so this refuses to run where there is any network.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.hosts.scripted_model import ScriptedModel
from tests.hosts.setups import MODULES, SETUPS
from tests.support.launch import LAUNCHER, environment
from tests.support.pages import article, paragraph, searxng_reply
from tests.support.sites import Site

LONG_PAGES = {
    "english": [paragraph(number) for number in range(600)],
    "japanese": [
        f"第{number}段落。船は海岸に沿って進み、乗組員は{number * 7}羽のかもめを数え、帆を繕い、"
        "夕方の当直が甲板を引き継ぐ前に、その日の天気を航海日誌に書き留めた。"
        for number in range(600)
    ],
}
SEARCH_KEY = "a-key-from-the-shell"
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def bring_up_loopback():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("Run this in a network namespace that has only loopback: unshare --net")
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def reply_in(shown):
    """Our JSON reply within what the host showed, or {} if it did not arrive whole."""
    with suppress(ValueError):
        return json.JSONDecoder().raw_decode(shown, shown.index('{"exit_code"'))[0]
    return {}


def script(site, received):
    received["search"] = yield "web_search", {"queries": ["trio nursery"]}
    received["fetch"] = yield "web_fetch", {"url": f"{site.url}/short"}
    for language in LONG_PAGES:
        windows = received[language] = []
        arguments = {"url": f"{site.url}/{language}"}
        while all(arguments.values()):
            windows.append((yield "web_fetch", arguments | {"max_chars": 80_000}))
            arguments = {"cursor": reply_in(windows[-1]).get("next_cursor")}


def converse(host, home, site, api):
    site.page("/search", searxng_reply([site.page("/short", article())]), "application/json")
    for language, paragraphs in LONG_PAGES.items():
        site.page(f"/{language}", article("Log", 0, "".join(f"<p>{p}</p>" for p in paragraphs)))
    received = {}
    model = ScriptedModel(script(site, received))
    api.fallback = model.serve
    # The settings are in the host's environment alone, so they arrive only if it passes them on.
    settings = {"SEARCH_PROVIDER_CHAIN": "tavily", "TAVILY_URL": site.url}
    ours = environment(home / "data", TAVILY_API_KEY=SEARCH_KEY, **settings)
    env = {name: value for name, value in ours.items() if name.startswith(("WEB_MCP_", "TAVILY_"))}
    env |= {"HOME": str(home), "PATH": f"{MODULES / '.bin'}:/usr/bin:/bin"}
    snippet = subprocess.check_output([LAUNCHER, "config", host], env=env, text=True)
    command, own = SETUPS[host](home, snippet, api.url, env)
    subprocess.run(command, env=env | own, cwd=home, stdin=subprocess.DEVNULL, timeout=300)
    searches = [seen.headers for seen in site.requests if seen.target == "/search"]
    return received | {"first_request": model.first_request, "search_headers": searches}


def main(host, folder):
    bring_up_loopback()
    (home := Path(folder) / "home").mkdir(parents=True)
    with Site() as site, Site() as api:
        received = converse(host, home, site, api)
    (Path(folder) / "received.json").write_text(json.dumps(received))


if __name__ == "__main__":
    main(*sys.argv[1:])
