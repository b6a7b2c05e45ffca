"""What a provider is: two pure functions, and the facts that its actor needs."""

from collections.abc import Callable
from dataclasses import dataclass

from odysseus_web_mcp.messages.search import (
    Answer,
    ProviderConfig,
    ProviderReply,
    ProviderRequest,
    Query,
    Vertical,
)


@dataclass(frozen=True, slots=True)
class Pace:
    """A token bucket: `burst` requests at once, then one every `interval_s`. 0 is no limit."""

    interval_s: float
    burst: int
    in_flight: int = 0  # the most that may await a reply at one time; 0 is no limit
    per_minute: int = 0  # the most in any 60 s, which a burst and its refill would exceed


@dataclass(frozen=True, slots=True)
class Keyless:
    """How to treat a service that invites callers without a key."""

    patience_s: float  # how long it may be silent before the next provider is asked
    scarce: bool = True  # its allowance is small enough for one person to spend
    pace: Pace | None = None  # if it is not the same as with a key


@dataclass(frozen=True, slots=True)
class Call:
    """One query for one provider: all that building a request or parsing its reply needs."""

    query: Query
    config: ProviderConfig
    now: float  # epoch seconds
    variant: str = ""  # an earlier Answer.ask_again_as, with or without its "once:"

    def asks_as(self, variant: str) -> bool:
        return self.variant.removeprefix("once:") == variant.removeprefix("once:")


@dataclass(frozen=True, slots=True, kw_only=True)
class Provider:
    """A search backend. Each module in the registry's table defines one, as `PROVIDER`."""

    build: Callable[[Call], ProviderRequest]
    parse: Callable[[Call, ProviderReply], Answer]  # may raise: call it through `read_reply`
    key_settings: tuple[str, ...] = ()  # environment names; the first that is set wins
    key_is_optional: bool = False  # a key only raises its allowance
    needs_url: bool = False  # which may hold a login: that is then its key
    # The user's own, so a query stays with it for as long as there is hope of an answer.
    is_own: bool = False
    pace: Pace
    specialty: Vertical | None = None  # asked only for this vertical, beside the general providers
    # The domain of a provider that searches one site only. It is not asked for news or freshness.
    narrow: str = ""
    usual_s: float = 1.0  # how long a vertical's source is worth waiting for, if no other answers
    keyless: Keyless | None = None
    # Statuses whose body adds nothing. They are judged at once, with no wait for a worker.
    refusal_statuses: tuple[int, ...] = ()
    cacheable: bool = True
    pace_with_contact: Pace | None = None  # only a provider with one is sent WEB_MCP_CONTACT
    contact_must_be_email: bool = False

    @property
    def needs_key(self) -> bool:
        return bool(self.key_settings) and not (self.keyless or self.key_is_optional)

    def keyless_with(self, config: ProviderConfig) -> Keyless | None:
        return None if config.key else self.keyless

    def pace_with(self, config: ProviderConfig) -> Pace:
        keyless = self.keyless_with(config)
        for_contact = self.pace_with_contact if config.contact else None
        return (keyless.pace if keyless else for_contact) or self.pace

    def takes_contact(self, contact: str) -> bool:
        return bool(self.pace_with_contact) and not (self.contact_must_be_email and "/" in contact)
