"""The operator's settings, once they have been checked."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path

from odysseus_web_mcp import __version__
from odysseus_web_mcp.messages.search import ProviderConfig

PRODUCT = f"odysseus-web-mcp/{__version__}"
DEFAULT_USER_AGENT = PRODUCT  # a name that holds "Mozilla" draws the bot check of Anubis


@dataclass(frozen=True, slots=True)
class Policy:
    """Where `web_fetch` may go."""

    private_networks: tuple[IPv4Network | IPv6Network, ...] = ()
    private_hosts: tuple[str, ...] = ()
    allow_domains: tuple[str, ...] = ()
    block_domains: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Proxy:
    scheme: str  # http, https or socks5
    host: str
    port: int
    username: str = field(default="", repr=False)
    password: str = field(default="", repr=False)


@dataclass(frozen=True, slots=True)
class SiteSettings:
    """What the operator set for the site readers. The mappings are by the name of an API."""

    enabled: bool = True
    base_urls: Mapping[str, str] = field(default_factory=dict)  # no trailing slash
    tokens: Mapping[str, str] = field(default_factory=dict, repr=False)
    rate_keys: Mapping[str, str] = field(default_factory=dict, repr=False)  # open no other pages

    def secret_of(self, api_name: str) -> str:
        return self.tokens.get(api_name) or self.rate_keys.get(api_name, "")

    @property
    def cache_scope(self) -> str:
        """Another token may open other pages, so this holds a digest of the tokens."""
        digest = hashlib.sha256(repr(self.tokens).encode()).hexdigest()[:8]
        return repr((self.enabled, self.base_urls, digest))


@dataclass(frozen=True, slots=True)
class Settings:
    data_dir: Path
    providers: tuple[ProviderConfig, ...] = ()  # in chain order
    policy: Policy = Policy()
    render_enabled: bool = False
    browser_path: Path | None = None
    search_deadline_s: float = 10
    fetch_deadline_s: float = 25
    cache_ttl_s: float = 900
    store_max_mb: float = 1024
    proxy: Proxy | None = None
    ca_bundle: Path | None = None
    user_agent: str = DEFAULT_USER_AGENT
    respect_robots: bool = False
    log_level: str = "info"
    max_reply_bytes: int | None = None  # in place of the host's cap
    unused_proxy_variable: str = ""  # such as "HTTPS_PROXY", if set while `proxy` is not
    contact: str = ""  # only for services that give a higher rate for one
    sites: SiteSettings = field(default_factory=SiteSettings)
    browser_sandbox: bool = True  # if false, the browser may run where its sandbox can't
    ocr_data: Path | None = None  # if None, the usual folders are tried

    @property
    def cache_scope(self) -> str:
        """All that decides whether and how a page is fetched. Cache keys hold it, so that a
        copy taken under other rules is never served in place of a refusal."""
        rules = (self.policy, self.proxy, self.ca_bundle, self.user_agent, self.respect_robots)
        return repr(rules) + self.sites.cache_scope
