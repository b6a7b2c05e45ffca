"""Serves the React and Vue builds of apps/, with the data that they ask for."""

import json
import time
from pathlib import Path

DIST = Path(__file__).parent / "apps" / "dist"
HOW_TO_BUILD = "cd tests/browser/apps && npm install && npm run build"
PARAGRAPHS = [
    f"On day {day} the tide rose past the old stone mark, and the harbour master noted its height."
    for day in range(1, 41)
]
_API = {
    "/api/article": {"title": "Spring tides", "paragraphs": PARAGRAPHS},
    "/api/tides": [{"port": "Brest", "height": "7.1 m"}, {"port": "Cork", "height": "4.2 m"}],
}


def slowly(body, seconds, content_type="text/plain"):
    def route(request):
        time.sleep(seconds)
        request.reply(body, content_type)

    return route


def serve_app(site, name, api_delay_s):
    """The app makes two API calls, one after the other."""
    for script in (DIST / name).glob("*.js"):
        site.page(f"/{script.name}", script.read_bytes(), "text/javascript")
    for path, data in _API.items():
        site.route(path, slowly(json.dumps(data), api_delay_s, "application/json"))
    return site.page("/", (DIST / name / "index.html").read_bytes())
