"""How often `view: site` has the right page among its first five.

    python -m benchmarks.site /usr/share/doc

It serves that folder on loopback. The sites are Debian's documentation packages, which
site_questions.txt names. One that is not installed is skipped.
"""

import re
import sys
import tempfile
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from odysseus_web_mcp import Web


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def main(folder: str) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder))
    Thread(target=server.serve_forever, daemon=True).start()
    asked, right = Counter[str](), Counter[str]()
    lines = Path(__file__).with_name("site_questions.txt").read_text().splitlines()[1:]
    with tempfile.TemporaryDirectory() as data:
        env = {"WEB_MCP_ALLOW_PRIVATE": "127.0.0.1", "WEB_MCP_DATA_DIR": data}
        with Web(env | {"WEB_MCP_SITE_READERS": "false"}) as web:
            start = ""
            for line in lines:
                if line.startswith("["):
                    start = line.strip("[]")
                elif Path(folder, start).exists():
                    question, pages = line.split(" | ")
                    url = f"http://127.0.0.1:{server.server_port}/{start}"
                    reply = web.fetch(url, view="site", focus=question)
                    found = re.findall(r"\]\(([^#)]+)", reply["content"])[:5]
                    endings = tuple(f"/{page}.html" for page in pages.split())
                    site = f"{start} ({reply['via']})"
                    asked[site] += 1
                    if any(url.endswith(endings) for url in found):
                        right[site] += 1
                    else:
                        print("missed:", question, [url.rpartition("/")[2] for url in found])
    for site in asked:
        print(f"{right[site]} of {asked[site]}: {site}")
    print(f"{right.total()} of {asked.total()} in all")


if __name__ == "__main__":
    main(sys.argv[1])
