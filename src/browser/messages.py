"""What the server and the browser worker say to each other."""

from dataclasses import dataclass
from pathlib import Path

from odysseus_web_mcp.messages.requests import Rendered
from odysseus_web_mcp.messages.settings import Settings

PAGES_AT_ONCE = 2  # a third takes the server and its browser past 700 MB

# To the worker


@dataclass(frozen=True, slots=True)
class Launch:
    """The first message. Answered with `Launched`, or a Failure."""

    browser_path: Path | None
    ca_bundle: Path | None
    user_agent: str
    needs_sandbox: bool = True

    @classmethod
    def of(cls, settings: Settings) -> "Launch":
        return cls(
            settings.browser_path, settings.ca_bundle, settings.user_agent, settings.browser_sandbox
        )


@dataclass(frozen=True, slots=True)
class Prepare:
    """Make a blank tab ahead of need, for the `Open` that names this port."""

    proxy_port: int


@dataclass(frozen=True, slots=True)
class Open:
    page: int
    url: str
    proxy_port: int
    seconds: float


@dataclass(frozen=True, slots=True)
class Abandon:
    page: int


@dataclass(frozen=True, slots=True)
class Quit:
    """The wire closes once the browser and its files are gone."""


# From the worker


@dataclass(frozen=True, slots=True)
class Launched:
    version: str
    unsandboxed_because: str  # empty if the sandbox is on


@dataclass(frozen=True, slots=True)
class Heartbeat:
    """Chromium itself has just answered."""


class NavigationFailed(Exception):
    """Chromium's view of it. The proxy may know more."""

    def __init__(self, url: str, error: str) -> None:
        super().__init__(url, error)
        self.url = url
        self.error = error  # such as "ERR_CERT_DATE_INVALID"


@dataclass(frozen=True, slots=True)
class Finished:
    page: int
    outcome: Rendered | Exception
