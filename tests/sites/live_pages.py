"""The pages on which the live runner tries each site reader, and their made-up twins."""

import json
import re
import sys
from urllib.parse import parse_qs, urlsplit

from odysseus_web_mcp.sites.registry import find_route
from tests.sites import apis, more_apis
from tests.support.world import Response

GITHUB, GOOGLE = "https://github.com", "https://docs.google.com"

# (URL, what its content must hold)
LIVE = [
    ("https://stackoverflow.com/questions/231767", "yield"),
    (f"{GITHUB}/PyGithub/PyGithub", "GitHub API"),
    (f"{GITHUB}/PyGithub/PyGithub/issues/1136", "engn33r"),
    (f"{GITHUB}/PyGithub/PyGithub/pull/31", "jacquev6"),
    (f"{GITHUB}/octocat/Hello-World/blob/master/README", "Hello World"),
    (f"{GITHUB}/octocat/Hello-World/commit/7fd1a60b01f91b314f59955a4e4d4e80d8edf11d", "README"),
    (f"{GITHUB}/BurntSushi/ripgrep/compare/14.0.0...14.0.1", "Cargo.toml"),
    (f"{GITHUB}/BurntSushi/ripgrep/releases/tag/14.0.0", "hyperlink"),
    ("https://gitlab.com/packit-service/ogr-tests/-/issues/1", "My first issue"),
    ("https://gitlab.com/gitlab-org/gitlab/-/blob/master/README.md", "GitLab"),
    ("https://codeberg.org/forgejo/forgejo/issues/1", "#1"),
    ("https://news.ycombinator.com/item?id=8863", "dhouston"),
    ("https://community.letsencrypt.org/t/212419", "MikeMcQ"),
    ("https://pubmed.ncbi.nlm.nih.gov/27797938/", "TERT"),
    ("https://pmc.ncbi.nlm.nih.gov/articles/PMC1182327/", "Corollary"),
    (f"{GOOGLE}/document/d/195j9eDD3ccgjQRttHhJPymLJUCOUjs-jmwTrekvdjFE/edit", ""),
    (f"{GOOGLE}/spreadsheets/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit", "Alexandra"),
    (f"{GOOGLE}/presentation/d/1EAYk18WDjIG-zp_0vLm3CsfQh_i8eXc67Jo2O9C6Vuc/edit", ""),
    ("https://drive.google.com/file/d/0B9P1L--7Wd2vU3VUVlFnbTgtS2c/view", "spam"),
    ("https://huggingface.co/openai-community/gpt2/blob/main/config.json", "n_embd"),
    ("https://developer.apple.com/documentation/coremotion/cmdevicemotion", "iOS 4.0"),
    ("https://developer.apple.com/design/human-interface-guidelines/buttons", "Best practices"),
    ("https://bsky.app/profile/test.marshal.dev/post/3kaheyt6vpc22", "test.marshal.dev"),
    ("https://mastodon.social/@Gargron/1", "Gargron"),
    ("https://x.com/jack/status/20", "twttr"),
    ("https://www.youtube.com/watch?v=jNQXAC9IVRw", "zoo"),
]
# We name no registry's host, so a package's page is taken from the package's own README.
# (reader, README, what the page must hold)
LIVE_LINKED = [
    ("python_package", f"{GITHUB}/psf/requests/blob/main/README.md", "requests"),
    ("rust_crate", f"{GITHUB}/serde-rs/serde/blob/master/README.md", "serde"),
]

# A reader that fails falls back to the real page, so the rehearsal's server can look up no name.
_WITHOUT_DNS = """
import runpy, socket, sys
def refuse(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
        raise socket.gaierror(socket.EAI_NONAME, "a rehearsal looks up no name")
sys.addaudithook(refuse)
runpy.run_module("odysseus_web_mcp", run_name="__main__")
"""
LOOPBACK_COMMAND = (sys.executable, "-c", _WITHOUT_DNS)


def reader_of(url):
    found = find_route(url)
    return found[0].via if found else ""


def link_for(reader, text):
    """The first URL in `text` that this reader takes. Empty if there is none."""
    urls = re.findall(r"""https?://[^\s<>"')\]]+""", text)
    return next((url for url in urls if reader_of(url) == reader), "")


def loopback(base):
    """Like LIVE and LIVE_LINKED."""
    pages = [
        ("https://stackoverflow.com/q/7", "keepalive"),
        (f"{GITHUB}/o/r/issues/1", "Fixed in 4.3"),
        (f"{GITHUB}/o/r/commit/abcdef1", "+new"),
        (f"{GITHUB}/o/r/compare/v1...v2", "+new"),
        (f"{GITHUB}/o/r/releases/latest", "Autumn"),
        ("https://gitlab.com/g/s/p/-/issues/1", "Note 3."),
        ("https://codeberg.org/o/r/issues/1", "birch"),
        ("https://news.ycombinator.com/item?id=1", "Late"),
        (f"{base}/t/export/7", "Post 3"),
        ("https://pubmed.ncbi.nlm.nih.gov/123", "RESULTS"),
        ("https://pmc.ncbi.nlm.nih.gov/articles/PMC9/", "Dose"),
        (f"{GOOGLE}/document/d/abc/edit", "Ship it"),
        (f"{GOOGLE}/spreadsheets/d/abc/edit", "Oban"),
        (f"{GOOGLE}/presentation/d/abc/edit", "Ship it"),
        ("https://drive.google.com/file/d/abc/view", "Ship it"),
        ("https://www.dropbox.com/scl/fi/abc/plan.md?rlkey=k", "Ship it"),
        ("https://firm.sharepoint.com/:t:/g/personal/a/Eb1", "Ship it"),
        ("https://huggingface.co/o/m/blob/main/a.md", "Ship it"),
        ("https://developer.apple.com/documentation/kit/run(_:)", "iOS 13.0"),
        ("https://bsky.app/profile/alder/post/b", "Wind."),
        ("https://mastodon.social/@alder/2", "Wind."),
        ("https://x.com/alder/status/20", "@alder"),
        ("https://youtu.be/abc", "Flying kites"),
    ]
    readme = f"{base}/README.md"
    return pages, [("python_package", readme, "idna"), ("rust_crate", readme, "Run it")]


def serve_apis(site):
    """Returns the settings that point every reader at it."""
    routes = apis.stackexchange() | apis.github() | apis.hackernews() | apis.discourse()
    routes |= more_apis.everything() | more_apis.eutils(Response(apis.PUBMED))
    readme = f"[Python]({site.url}/project/tool/) and [Rust]({site.url}/crates/tool)"
    routes["/README.md"] = Response(readme, content_type="text/markdown")

    def respond(request):
        target = urlsplit(request.path)
        found = routes[target.path]
        found = found(parse_qs(target.query)) if callable(found) else found
        if isinstance(found, Response):
            request.reply(found.body, found.content_type, found.status, found.headers)
        else:
            request.reply(json.dumps(found), "application/json")

    for path in routes:
        site.route(path, respond)
    return apis.api_settings(site.url)
