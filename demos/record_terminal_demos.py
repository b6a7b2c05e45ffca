"""Records the demo GIFs from a real handshake and real calls. Needs ImageMagick's `convert`.

    .venv/bin/python demos/record_terminal_demos.py [--loopback] [--output demos]

Without --loopback this reaches the live web.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.support.launch import Server, environment
from tests.support.sites import Site
from tests.support.small_web import serve_small_web

COLUMNS, ROWS, CHAR_PX, LINE_PX, MARGIN_PX = 92, 25, 9, 20, 14
LENGTH_CS = 900  # hundredths of a second, as GIFs count
BACKGROUND, CALL, TEXT, NOTE = "#14171c", "#7ee0a3", "#e4e7eb", "#8b95a3"

LIVE = {
    "query": "Eiffel Tower",
    "question": "How tall is the tower?",
    "quote": "wrought-iron lattice tower",
    "grounding": "year the Eiffel Tower was completed",
}
LOOPBACK = {
    "query": "Gull Rock lighthouse",
    "question": "How tall is the tower?",
    "quote": "first lit in 1872",
    "grounding": "when the last ferry leaves",
}


class Recording:
    def __init__(self, server, label):
        self._server = server
        self.frames = []
        self._lines = []
        info, version = server.greeting["serverInfo"], server.greeting["protocolVersion"]
        tools = ", ".join(tool["name"] for tool in server.request("tools/list")["result"]["tools"])
        self._say(NOTE, f"# {label}")
        self._say(NOTE, f"# {info['name']} {info['version']}, MCP {version}: {tools}")
        self._cut()

    def call(self, tool, **arguments):
        self._say(CALL, f"\n> {tool} {json.dumps(arguments)}")
        self._cut()
        started = time.perf_counter()
        reply = (self._server.search if tool == "web_search" else self._server.fetch)(**arguments)
        ms = (time.perf_counter() - started) * 1000
        if reply["exit_code"]:
            self._say(TEXT, f"{reply['error']['code']}: {reply['error']['message']}")
        for source in reply.get("sources", [])[:3]:
            self._say(TEXT, f"{source['title']}  {source['url']}")
            for passage in source.get("passages", [])[:1]:
                self._say(TEXT, "    " + textwrap.shorten(passage, 2 * COLUMNS - 20))
        content = [line for line in reply.get("content", "").splitlines() if line]
        for line in content[:5]:
            self._say(TEXT, textwrap.shorten(line, COLUMNS))
        size = len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode())
        facts = [f"{name} {reply[name]}" for name in ("matches", "total_chars") if name in reply]
        self._say(NOTE, ", ".join([f"{size:,} bytes in {ms:.0f} ms", *facts]))
        self._cut()
        return reply

    def _say(self, colour, text):
        for line in text.split("\n"):
            self._lines += [(colour, part) for part in textwrap.wrap(line, COLUMNS) or [""]]

    def _cut(self):
        # The first line says where the data came from, so it never scrolls away.
        self.frames.append(self._lines[:1] + self._lines[1:][1 - ROWS :])


def search_and_read(recording, script):
    sources = recording.call("web_search", queries=[script["query"]], count=3)["sources"]
    if not sources:
        sys.exit("The search gave no source to read: `./run-web-mcp.sh doctor` may say why.")
    page = recording.call("web_fetch", url=sources[0]["url"], focus=script["question"])
    recording.call("web_fetch", evidence_id=page.get("evidence_id"), find=script["quote"])


def ground_and_guard(recording, script):
    recording.call("web_search", queries=[script["grounding"]], mode="grounding", count=2)
    recording.call("web_fetch", url="http://0x7f.2/admin")


def write_gif(frames, target):
    size = f"{COLUMNS * CHAR_PX + 2 * MARGIN_PX}x{max(map(len, frames)) * LINE_PX + 2 * MARGIN_PX}"
    delay = LENGTH_CS // (len(frames) + 3)  # the last frame stays four times as long
    command = ["convert", "-size", size, "-font", "DejaVu-Sans-Mono", "-pointsize", "15"]
    for frame in frames:
        command += ["(", f"xc:{BACKGROUND}"]
        for row, (colour, line) in enumerate(frame, 1):
            # ImageMagick expands % and \, and reads the file after a leading @.
            text = line.replace("\\", "\\\\").replace("%", "%%").replace("@", "\\@")
            indent = (len(line) - len(line.lstrip())) * CHAR_PX
            place = f"+{MARGIN_PX + indent}+{MARGIN_PX + row * LINE_PX - 5}"
            command += ["-fill", colour, "-annotate", place, text.strip() or " "]
        command += ["-set", "delay", str(delay * (4 if frame is frames[-1] else 1)), ")"]
    command += ["-loop", "0", "+dither", "-colors", "32", "-layers", "Optimize", target]
    subprocess.run(command, check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--loopback", action="store_true", help="use a made-up local web")
    parser.add_argument("--output", type=Path, default=Path(__file__).parent)
    options = parser.parse_args()
    if not shutil.which("convert"):
        parser.error("needs ImageMagick's `convert` on PATH, and the DejaVu fonts")
    options.output.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        state = stack.enter_context(tempfile.TemporaryDirectory())
        env = os.environ | {"WEB_MCP_DATA_DIR": state}
        mode, script, label = "live", LIVE, "Recorded on the live web"
        if options.loopback:
            env = environment(state, **serve_small_web(stack.enter_context(Site())))
            mode, script = "loopback", LOOPBACK
            label = "Loopback demo: real calls, to made-up local pages"
        server = stack.enter_context(Server(env))
        for scene in (search_and_read, ground_and_guard):
            scene(recording := Recording(server, label), script)
            target = options.output / f"{scene.__name__.replace('_', '-')}-{mode}.gif"
            write_gif(recording.frames, target)
            print(target)


if __name__ == "__main__":
    main()
