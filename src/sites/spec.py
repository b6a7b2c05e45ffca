"""What a site reader is: a URL pattern, an API, and a pure function that drafts the document."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from html import escape

from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.messages.sites import Pause
from odysseus_web_mcp.sites.replies import Replies
from odysseus_web_mcp.text.tolerant import Json


@dataclass(frozen=True, slots=True)
class Api:
    """A service that readers send their requests to."""

    name: str  # WEB_MCP_<NAME>_API_URL replaces its origin
    origin: str  # empty if it is on the page's own host
    accept: str = "application/json"
    burst: int = 20  # requests at once, and then one every `interval_s`
    interval_s: float = 0.1
    pause: Callable[[Json], Pause | None] | None = None  # reads a rate limit from a reply's body
    token_setting: str = ""  # WEB_MCP_<NAME>_TOKEN for a bearer token, or WEB_MCP_<NAME>_KEY
    key_parameter: str = ""  # the query parameter for such a key
    secrets: bytes = b""  # a pattern for what the `raw` view must leave out
    has_setting: bool = True  # without an origin, the setting stands in for every host


@dataclass(frozen=True, slots=True)
class Address:
    """A page's URL, with the parts that a route's pattern named."""

    url: str
    origin: str
    parts: Mapping[str, str]  # still percent-encoded; empty for a group that did not match
    query: Mapping[str, str]
    fragment: str

    def __getitem__(self, name: str) -> str:
        return self.parts[name]


class Markup(Enum):
    HTML = auto()
    MARKDOWN = auto()
    TEXT = auto()


@dataclass(frozen=True, slots=True)
class Section:
    """A part of a document that is no post, such as a README or a gist's file."""

    source: str
    markup: Markup = Markup.HTML
    heading: str = ""
    fragment: str = ""
    base_url: str = ""  # for its relative links, if not the page's URL


@dataclass(frozen=True, slots=True)
class Draft:
    """A document whose HTML and Markdown have not been converted or filtered yet."""

    title: str
    facts: Sequence[str] = ()  # HTML, for one line under the title; empty ones are left out
    sections: Sequence[Section] = ()
    posts: Sequence[Post] = ()  # the body of each holds its source, in `markup`
    markup: Markup = Markup.HTML
    author: str = ""  # these two default to the first post's
    published: str = ""
    next_page: str = ""
    warnings: Sequence[str] = ()
    # By noun, such as "answers": how many it has, and how many the API counts.
    counts: Mapping[str, tuple[int, int | None]] = field(default_factory=dict)
    is_partial: bool = False  # the API gives less than the page shows; a warning says what
    hides_source: bool = False  # the replies hold what must not be shown, even in the `raw` view


@dataclass(frozen=True, slots=True)
class Route:
    """One kind of page. It has either `read`, or a `rewrite` to a file that is read as any other.

    `pattern` must match all of the host and path, less "www." and a final slash.
    """

    via: str
    api: Api
    pattern: str
    read: Callable[[Address, Replies], Draft] | None = None
    rewrite: Callable[[Address], str] | None = None
    applies: Callable[[Address], object] = field(default=lambda _address: True)
    # For software that runs on any host: the page is fetched first, and its start must hold this.
    signature: bytes = b""
    for_shells: bool = False  # the page is fetched first, and must be a shell or a bot check
    is_guess: bool = False  # other software has such paths too, so a failure may mean nothing
    is_share: bool = False  # a link to someone's file, which a sign-in page must not pass for
    keeps_fragment: str = ""  # a pattern for fragments that choose what is fetched
    page_lacks: str = ""  # what the page itself may not show, for the warning after a failure
    warning: str = ""  # what a rewrite leaves out
    lfs_origin: str = ""  # has a rewrite's Git LFS files, at the same path under /media

    @property
    def needs_page(self) -> bool:
        return bool(self.signature) or self.for_shells


def on_any_host(route: Route) -> tuple[Route, Route]:
    """For software that anyone may run, given a route whose pattern is only the path.

    The API's origin and its setting hold for the best-known host. Others serve their own API.
    """
    host = re.escape(route.api.origin.removeprefix("https://"))
    own_api = replace(route.api, origin="", has_setting=False)
    return (
        replace(route, pattern=host + route.pattern, is_guess=False),
        replace(route, pattern="[^/]+" + route.pattern, api=own_api),
    )


def link(url: str, text: str = "") -> str:
    return f'<a href="{escape(url)}">{escape(text or url)}</a>' if url else escape(text)


def bullets(items: Iterable[str]) -> str:
    """A list, from the HTML of its items. Empty if there are none."""
    html = "".join(f"<li>{item}</li>" for item in items)
    return html and f"<ul>{html}</ul>"


def labelled(label: str, *values: str) -> str:
    """A fact such as "Tags: a, b". Empty if it has no value."""
    shown = ", ".join(filter(None, values))
    return shown and f"{label}: {escape(shown)}"


def counted(number: int | None, noun: str) -> str:
    return "" if number is None else f"{number:,} {noun}{'' if number == 1 else 's'}"
