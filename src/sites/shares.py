"""Share links, whose page is a viewer around a file that another URL serves."""

import re
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urlencode

from odysseus_web_mcp.sites.spec import Address, Api, Route

_DRIVE = Api("google_drive", "https://drive.usercontent.google.com", "*/*")
_DROPBOX = Api("dropbox", "https://www.dropbox.com", "*/*")
_SHAREPOINT = Api("sharepoint", "", "*/*")  # each customer has a host
_HUGGING_FACE = Api("huggingface", "https://huggingface.co", "*/*")

_DRIVE_FILE = (
    r"(?:drive|docs)\.google\.com(?:/a/[\w.-]+)?(?:/u/\d+)?"
    r"/(?:file(?:/u/\d+)?/d/(?P<id>[\w-]+)(?:/(?:view|edit|preview))?|open|uc)"
)
_DROPBOX_FILE = r"dropbox\.com(?P<path>/(?:s|scl/fi)/[\w-]+(?:/[^/]+)?)"
# The letter is the kind: b PDF, i image, p slides, t text, u other, w Word, x Excel.
_SHAREPOINT_FILE = r"[\w-]+\.sharepoint\.com(?P<path>/:[biptuwx]:/[a-z]/.+)"
_HUGGING_FACE_FILE = (
    r"(?:huggingface|hf)\.co(?P<repository>(?:/datasets|/spaces)?(?:/[\w.-]+){1,2}?)"
    r"/blob/(?P<file>.+)"
)


def _drive_id(page: Address) -> str:
    found = page["id"] or page.query.get("id", "")
    return found if re.fullmatch(r"[\w-]+", found, re.ASCII) else ""


def _drive(page: Address) -> str:
    # `confirm` skips the page that says that a large file was not scanned for viruses.
    query = {"id": _drive_id(page), "export": "download", "confirm": "t"}
    if "resourcekey" in page.query:
        query["resourcekey"] = page.query["resourcekey"]
    return f"/download?{urlencode(query)}"


def _download(page: Address, switch: str) -> str:
    """The rest of the query stays, since it may hold the link's key."""
    query = {name: value for name, value in page.query.items() if name not in ("raw", "web")}
    return f"{page['path']}?{urlencode(query | {switch: '1'})}"


def _share(api: Api, pattern: str, rewrite: Callable[[Address], str]) -> Route:
    return Route(api.name, api, pattern, rewrite=rewrite, is_share=True, page_lacks="the file")


ROUTES = (
    replace(_share(_DRIVE, _DRIVE_FILE, _drive), applies=_drive_id),
    _share(_DROPBOX, _DROPBOX_FILE, lambda page: _download(page, "dl")),
    _share(_SHAREPOINT, _SHAREPOINT_FILE, lambda page: _download(page, "download")),
    _share(
        _HUGGING_FACE,
        _HUGGING_FACE_FILE,
        lambda page: f"{page['repository']}/resolve/{page['file']}",
    ),
)
