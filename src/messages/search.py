"""A search, from the question to each provider's answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Vertical(StrEnum):
    GENERAL = "general"
    NEWS = "news"
    ACADEMIC = "academic"
    CODE = "code"


class Freshness(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    YEAR = "year"


class Outcome(StrEnum):
    """How one provider's attempt ended, as shown in `provider_attempts`."""

    OK = "ok"
    EMPTY = "empty"
    IRRELEVANT = "irrelevant"
    TIMEOUT = "timeout"
    RATE_LIMITED = "rate_limited"
    BLOCKED = "blocked"
    UNAUTHORIZED = "unauthorized"
    ERROR = "error"
    CANCELLED = "cancelled"
    COOLING_DOWN = "cooling_down"
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    vertical: Vertical = Vertical.GENERAL
    freshness: Freshness | None = None
    count: int = 8
    include_domains: tuple[str, ...] = ()  # `host` or `host/path`, in ASCII
    exclude_domains: tuple[str, ...] = ()
    language: str = ""  # BCP 47, in its usual letter case


@dataclass(frozen=True, slots=True)
class Hit:
    title: str
    url: str
    snippet: str
    provider: str = ""  # `read_reply` fills it in
    published: str = ""  # ISO 8601


@dataclass(frozen=True, slots=True)
class ProviderConfig:
    """What the operator set for one provider."""

    name: str
    base_url: str = ""  # no trailing slash; empty for the real service
    key: str = field(default="", repr=False)
    user_agent: str = ""
    custom_agent: bool = False  # the operator chose `user_agent`
    contact: str = ""  # WEB_MCP_CONTACT, if this provider gives a higher rate for it


@dataclass(frozen=True, slots=True)
class ProviderRequest:
    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes = b""
    unapplied: tuple[str, ...] = ()  # the arguments that this request can't express


@dataclass(frozen=True, slots=True)
class ProviderReply:
    status: int
    headers: Mapping[str, str]  # names in lower case
    body: bytes  # decompressed


@dataclass(frozen=True, slots=True)
class Answer:
    """What one provider returned: its results, or why it has none."""

    outcome: Outcome
    hits: tuple[Hit, ...] = ()
    detail: str = ""  # for a failure: the cause and the way out, never a key
    wait_s: float | None = None  # how long the provider asked to be left alone
    ask_again_as: str = ""  # a variant of the request that may work, such as "html"
    query_fault: bool = False  # this query was refused; the provider itself is well
    unapplied: tuple[str, ...] = ()
    received: bytes = field(default=b"", repr=False)  # the reply, for the evidence
    per_second: int = 0  # the rate that the provider says it allows
    unsourced: str = ""  # a direct answer that names no page, such as a sum
