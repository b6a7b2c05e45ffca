"""Pages whose content is a plain file at another URL."""

import re
from dataclasses import replace
from urllib.parse import parse_qsl

from odysseus_web_mcp.sites.spec import Address, Api, Route, on_any_host

_GITHUB_RAW = Api("github_raw", "https://raw.githubusercontent.com", "*/*")
_GITLAB = Api("gitlab", "https://gitlab.com", "*/*")
_GOOGLE = Api("google_docs", "https://docs.google.com", "*/*")

_GITLAB_FILE = r"(?P<project>(?:/[\w.~-]+){2,22}?)/-/blob/(?P<file>.+)"
# Not /d/e/…, which is a published page, nor an export that the caller chose.
_GOOGLE_FILE = r"(?:/u/\d+)?/d/(?P<id>[\w-]{2,})(?:/(?:edit|view|preview|present|htmlview))?"
_GOOGLE_HOST = r"docs\.google\.com(?:/a/[\w.-]+)?(?:/u/\d+)?"  # with a company, or an account


def _gitlab_raw(page: Address) -> str:
    return f"{page['project']}/-/raw/{page['file']}"


def _sheet(page: Address) -> str:
    gid = {**page.query, **dict(parse_qsl(page.fragment))}.get("gid", "")
    chosen = f"&gid={gid}" if re.fullmatch("[0-9]+", gid) else ""
    return f"/spreadsheets/d/{page['id']}/export?format=csv{chosen}"


def _tab(page: Address) -> str:
    """A browser adds the first tab, t.0, to every link, so that one means the whole document."""
    tab = page.query.get("tab", "")
    return tab if re.fullmatch(r"t\.(?!0\Z)\w+", tab, re.ASCII) else ""


def _document(page: Address) -> str:
    tab = _tab(page)
    return f"/document/d/{page['id']}/export?format=md" + (f"&tab={tab}" if tab else "")


_DOCUMENT = Route(
    "google_docs",
    _GOOGLE,
    rf"{_GOOGLE_HOST}/document{_GOOGLE_FILE}",
    rewrite=_document,
    is_share=True,
    page_lacks="most of the text",
)

ROUTES = (
    Route(
        "github",
        _GITHUB_RAW,
        r"github\.com/(?P<repository>[\w.-]+/[\w.-]+)/blob/(?P<file>.+)",
        rewrite=lambda page: f"/{page['repository']}/{page['file']}",
        lfs_origin="https://media.githubusercontent.com",
    ),
    *on_any_host(Route("gitlab", _GITLAB, _GITLAB_FILE, rewrite=_gitlab_raw)),
    replace(_DOCUMENT, applies=_tab, warning="This is one tab. For all, leave out ?tab=."),
    _DOCUMENT,
    Route(
        "google_sheets",
        _GOOGLE,
        rf"{_GOOGLE_HOST}/spreadsheets{_GOOGLE_FILE}",
        rewrite=_sheet,
        keeps_fragment=r"gid=\d",
        is_share=True,
        page_lacks="most of the rows",
        warning="This is one sheet. For another, give its URL, which ends in #gid=N.",
    ),
    Route(
        "google_slides",
        _GOOGLE,
        rf"{_GOOGLE_HOST}/presentation{_GOOGLE_FILE}",
        rewrite=lambda page: f"/presentation/d/{page['id']}/export/txt",
        is_share=True,
        page_lacks="most of the text",
    ),
)
