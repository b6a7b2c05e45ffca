"""Keeps to the version and the language of a page, as the folders of its URL name them.

If the page names neither, the site's default is kept: the pages that name none either, or else
English and the newest version.
"""

import re
from collections.abc import Callable, Collection
from urllib.parse import urlsplit

_CURRENT = ("latest", "current", "stable")
_VERSION = re.compile(
    r"v\d{1,3}|[1-9]\d?|(?:v|version-)?\d{1,4}(?:\.(?:\d{1,3}|x)){1,3}(?:-?[a-z]{1,5}\d{0,3})?"
    r"|latest|current|stable|dev|devel|next|nightly|beta|master"
)
_LANGUAGE = re.compile(
    "(?:ar|bg|bn|ca|cs|da|de|el|en|es|fa|fi|fr|he|hi|hr|hu|id|it|ja|ko|nb|nl|no|pl|pt|ro|ru|sk|sr"
    "|sv|th|tr|uk|vi|zh)(?:[-_][a-z]{2,4})?"
)
_YEAR = re.compile(r"/(?:19|20)\d\d/")


def edition_root(url: str) -> str:
    """The path down to the last folder that names a version or a language, or else ""."""
    folders = (_split(url, pattern) for pattern in (_VERSION, _LANGUAGE))
    length = max((len(above + name) + 1 for above, name, _ in folders if name), default=0)
    return (urlsplit(url).path + "/")[:length]


def same_language(urls: Collection[str], page_url: str) -> set[str]:
    return _keep(urls, page_url, _LANGUAGE, lambda name: (int(name.startswith("en")),))


def same_version(urls: Collection[str], page_url: str) -> set[str]:
    return _keep(urls, page_url, _VERSION, _newness)


def _split(url: str, pattern: re.Pattern[str]) -> tuple[str, str, str]:
    """The path above the edition's folder, that folder's name, and the path below it."""
    path = urlsplit(url).path.lower()
    folders = _YEAR.split(path)[0].split("/")  # what follows a year is a date
    for at, name in enumerate(folders[:5]):
        is_item_number = name.isdigit() and at == len(folders) - 1
        if pattern.fullmatch(name) and not is_item_number:
            above = "/".join(folders[:at]) + "/"
            return above, name, path[len(above + name) + 1 :]
    return path, "", ""


def _newness(name: str) -> tuple[int, ...]:
    if name in _CURRENT:
        return (1, _CURRENT.index(name))
    return (0, *map(int, re.findall(r"\d+", name)))


def _keep(
    urls: Collection[str],
    page_url: str,
    pattern: re.Pattern[str],
    merit: Callable[[str], tuple[int, ...]],
) -> set[str]:
    places = {url: _split(url, pattern) for url in urls}
    own = _split(page_url, pattern)[1]
    if own:
        return {url for url, (_, name, _) in places.items() if name == own}
    plain = {path for path, name, _ in places.values() if not name}
    names: dict[str, set[str]] = {}
    has_default = set()
    for above, name, below in places.values():
        if name:
            names.setdefault(above, set()).add(name)
            is_beside_page = below and above + below == urlsplit(page_url).path.lower()
            if below and (above + below in plain or is_beside_page):
                has_default.add(above)
    chosen = {above: max(sorted(names[above]), key=merit) for above in names.keys() - has_default}
    return {
        url for url, (above, name, _) in places.items() if name == chosen.get(above, "") or not name
    }
