"""From environment variables to checked Settings."""

import math
import os
import re
import ssl
from collections.abc import Callable, Mapping
from dataclasses import replace
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, urlsplit

from odysseus_web_mcp.config.env_file import read_env_file
from odysseus_web_mcp.messages.search import ProviderConfig
from odysseus_web_mcp.messages.settings import (
    DEFAULT_USER_AGENT,
    PRODUCT,
    Policy,
    Proxy,
    Settings,
    SiteSettings,
)
from odysseus_web_mcp.net.urls import parse_domain, parse_url
from odysseus_web_mcp.providers.registry import PROVIDERS, default_chain

Value = TypeVar("Value")
_Destination = IPv4Network | IPv6Network | str

_BOOLEANS = dict.fromkeys(("true", "1", "yes", "on"), True) | dict.fromkeys(
    ("false", "0", "no", "off"), False
)
_LOG_LEVELS = ("debug", "info", "warning", "error", "critical")
_LEAST_REPLY_BYTES = 2000
_PROXY_PORTS = {"http": 80, "https": 443, "socks5": 1080}
_PROXY_VARIABLES = ("HTTPS_PROXY", "ALL_PROXY", "HTTP_PROXY")
_UNFILLED = re.compile(r"\$\{user_config\.\w+\}")  # a bundle's setting that was left blank


class BadSetting(ValueError):
    """A setting that can't be used. The message names it."""


class _Source:
    """The environment laid over the `.env` file. It remembers which names were asked for."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._values = _given(environment)
        self._folders: dict[str, Path] = {}
        self.known = {"WEB_MCP_ENV_FILE", "WEB_MCP_LAUNCHER"}  # grows as settings are read
        env_file = self._values.get("WEB_MCP_ENV_FILE")
        if env_file:
            try:
                from_file = _given(read_env_file(Path(env_file)))
            except ValueError as error:
                raise BadSetting(str(error)) from None
            self._folders = dict.fromkeys(from_file.keys() - self._values, Path(env_file).parent)
            self._values = from_file | self._values

    def get(self, name: str, parse: Callable[[str], Value], default: Value) -> Value:
        self.known.add(name)
        try:
            return parse(self._values[name]) if name in self._values else default
        except ValueError as error:
            raise BadSetting(f"{name}: {error}") from None

    def path(self, name: str, check: Callable[[Path], None]) -> Path | None:
        """A relative path in a `.env` is relative to that file: hosts start us anywhere."""

        def parse(text: str) -> Path:
            text = re.sub(r"^\$(HOME|\{HOME\})(?=[/\\]|$)", "~", text)
            try:
                path = (self._folders.get(name, Path()) / Path(text).expanduser()).absolute()
                check(path)
            except (OSError, RuntimeError) as error:
                raise ValueError(f"{text!r} can't be used: {error}") from None
            return path

        return self.get(name, parse, None)

    def first_of(self, names: tuple[str, ...]) -> str:
        """The real environment wins under either name."""
        by_source = sorted(names, key=lambda name: name in self._folders)
        return next(filter(None, [self.get(name, _key, "") for name in by_source]), "")

    def unused_proxy_variable(self) -> str:
        found = (name for name in _PROXY_VARIABLES if {name, name.lower()} & self._values.keys())
        return "" if "WEB_MCP_PROXY" in self._values else next(found, "")

    def names_an_api(self) -> bool:
        return any(re.fullmatch(r"WEB_MCP_\w+_(API_URL|TOKEN|KEY)", name) for name in self._values)

    def unknown(self) -> list[str]:
        ours = {name for name in self._values if name.upper().startswith("WEB_MCP_")}
        return sorted((ours | self._folders.keys()) - self.known)


def load_settings(environment: Mapping[str, str]) -> Settings:
    return _read(_Source(environment))


def setting_names(environment: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """Those that exist, and those that are set but mean nothing: most likely typos."""
    source = _Source(environment)
    _read(source)
    _api_settings(source)
    return sorted(source.known), source.unknown()


def _read(source: _Source) -> Settings:
    defaults = Settings(data_dir=Path())
    agent = source.get("WEB_MCP_USER_AGENT", _user_agent, "")
    contact = source.get("WEB_MCP_CONTACT", _contact, "")
    configs = {name: _provider_config(source, name, agent, contact) for name in PROVIDERS}
    with_keys = {name for name, config in configs.items() if config.key}
    chain = source.get("WEB_MCP_SEARCH_PROVIDER_CHAIN", _chain, default_chain(with_keys))
    private: list[_Destination] = source.get("WEB_MCP_ALLOW_PRIVATE", _private_destinations, [])
    sites = _api_settings(source) if source.names_an_api() else SiteSettings()
    return Settings(
        data_dir=source.path("WEB_MCP_DATA_DIR", _not_a_file)
        or Path.home() / ".local" / "share" / "odysseus-web-mcp",
        providers=tuple(configs[name] for name in chain),
        policy=Policy(
            private_networks=tuple(entry for entry in private if not isinstance(entry, str)),
            private_hosts=tuple(entry for entry in private if isinstance(entry, str)),
            allow_domains=source.get("WEB_MCP_ALLOW_DOMAINS", _domains, ()),
            block_domains=source.get("WEB_MCP_BLOCK_DOMAINS", _domains, ()),
        ),
        render_enabled=source.get("WEB_MCP_RENDER_ENABLED", _boolean, False),
        browser_path=source.path("WEB_MCP_BROWSER_PATH", lambda _path: None),
        browser_sandbox=source.get("WEB_MCP_BROWSER_SANDBOX", _boolean, True),
        ocr_data=source.path("WEB_MCP_OCR_DATA", _not_a_file)
        or source.path("TESSDATA_PREFIX", lambda _path: None),
        search_deadline_s=source.get(
            "WEB_MCP_SEARCH_DEADLINE_S", _positive, defaults.search_deadline_s
        ),
        fetch_deadline_s=source.get(
            "WEB_MCP_FETCH_DEADLINE_S", _positive, defaults.fetch_deadline_s
        ),
        cache_ttl_s=source.get("WEB_MCP_CACHE_TTL_S", _number, defaults.cache_ttl_s),
        store_max_mb=source.get("WEB_MCP_STORE_MAX_MB", _positive, defaults.store_max_mb),
        proxy=source.get("WEB_MCP_PROXY", _proxy, None),
        ca_bundle=source.path("WEB_MCP_CA_BUNDLE", _holds_certificates),
        user_agent=agent or DEFAULT_USER_AGENT,
        unused_proxy_variable=source.unused_proxy_variable(),
        contact=contact,
        respect_robots=source.get("WEB_MCP_RESPECT_ROBOTS", _boolean, False),
        log_level=source.get("WEB_MCP_LOG_LEVEL", _log_level, defaults.log_level),
        max_reply_bytes=source.get("WEB_MCP_MAX_REPLY_BYTES", _reply_bytes, None),
        sites=replace(sites, enabled=source.get("WEB_MCP_SITE_READERS", _boolean, True)),
    )


def _provider_config(source: _Source, name: str, agent: str, contact: str) -> ProviderConfig:
    provider, url_setting = PROVIDERS[name], f"WEB_MCP_{name.upper()}_URL"
    if provider.needs_url:
        base_url, key = source.get(url_setting, _base_url_and_login, ("", ""))
    else:
        base_url = source.get(url_setting, _base_url, "")
        key = source.first_of(provider.key_settings)
    return ProviderConfig(
        name=name,
        base_url=base_url,
        key=key,
        user_agent=agent or PRODUCT,
        custom_agent=bool(agent),
        contact=contact if provider.takes_contact(contact) else "",
    )


def _api_settings(source: _Source) -> SiteSettings:
    from odysseus_web_mcp.sites.registry import APIS  # an ordinary start doesn't load the readers

    urls = {name: source.get(f"WEB_MCP_{name.upper()}_API_URL", _base_url, "") for name in APIS}
    tokens: dict[str, str] = {}
    rate_keys: dict[str, str] = {}
    for api in APIS.values():
        if api.token_setting:
            secrets = rate_keys if api.key_parameter else tokens
            secrets[api.name] = source.get(api.token_setting, _key, "")
    return SiteSettings(base_urls=urls, tokens=tokens, rate_keys=rate_keys)


def _given(values: Mapping[str, str]) -> dict[str, str]:
    stripped = {name: value.strip() for name, value in values.items()}
    return {
        name: value
        for name, value in stripped.items()
        # `config gemini` writes NAME=$NAME, which a host may pass on as it is when NAME is unset.
        if value not in ("", f"${name}") and not _UNFILLED.match(value)
    }


def _items(text: str) -> list[str]:
    items = list(dict.fromkeys(item for item in re.split(r"[\s,;]+", text.lower()) if item))
    if not items:
        raise ValueError("holds no entry; give a comma list, or leave it empty")
    return items


def _chain(text: str) -> tuple[str, ...]:
    names = _items(text)
    for name in names:
        if name not in PROVIDERS:
            raise ValueError(f"{name!r} is not a provider; choose from {', '.join(PROVIDERS)}")
    return tuple(names)


def _domains(text: str) -> tuple[str, ...]:
    return tuple(parse_domain(item) for item in _items(text))


def _private_destinations(text: str) -> list[_Destination]:
    entries: list[_Destination] = []
    for item in _items(text):
        try:
            entries.append(ip_network(item.strip("[]"), strict=False))
        except ValueError:
            # A mistyped address must not pass for a host name.
            if not re.fullmatch(r"([\w-]+\.)*(?!0x)[^\W\d][\w-]*\.?", item):
                raise ValueError(
                    f"{item!r} is not an address, a CIDR range or a host name (with no port)"
                ) from None
            entries.append(parse_domain(item))
    return entries


def _base_url(text: str) -> str:
    try:
        url = parse_url(text)
    except ValueError as error:
        raise ValueError(f"the URL {error}; give one such as http://localhost:8080") from None
    if "?" in url.target:
        raise ValueError("give a base URL, with no query")
    return url.href.rstrip("/")


def _base_url_and_login(text: str) -> tuple[str, str]:
    """The login is "user:password". It ends at the last @, since few people escape a password."""
    parts = re.fullmatch(r"(?is)(https?://)(.*[^/])@(.*)", text)
    if not parts:
        return _base_url(text), ""
    user, _, password = parts[2].partition(":")
    return _base_url(parts[1] + parts[3]), f"{unquote(user)}:{unquote(password)}"


def _proxy(text: str) -> Proxy:
    advice = "give http://, https:// or socks5://, then [user:password@]host:port"
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        scheme, host, port = parts.scheme.removesuffix("h"), parts.hostname or "", parts.port
        host = parse_domain(f"[{host}]" if ":" in host else host)
    except ValueError:
        raise ValueError(advice) from None  # the value may hold a password
    if scheme not in _PROXY_PORTS:
        raise ValueError(advice)
    username, password = unquote(parts.username or ""), unquote(parts.password or "")
    return Proxy(scheme, host, port or _PROXY_PORTS[scheme], username, password)


def _boolean(text: str) -> bool:
    if text.lower() not in _BOOLEANS:
        raise ValueError(f"{text!r} is neither true nor false")
    return _BOOLEANS[text.lower()]


def _number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1e9:
        raise ValueError(f"{text!r} is not a number from 0 up, such as 30 or 2.5")
    return value


def _positive(text: str) -> float:
    value = _number(text)
    if not value:
        raise ValueError("must be more than 0")
    return value


def _reply_bytes(text: str) -> int:
    value = _number(text)
    if value < _LEAST_REPLY_BYTES:
        raise ValueError(f"must be {_LEAST_REPLY_BYTES} or more, or a reply has no room for text")
    return int(value)


def _log_level(text: str) -> str:
    level = {"warn": "warning"}.get(text.lower(), text.lower())
    if level not in _LOG_LEVELS:
        raise ValueError(f"{text!r} is not one of {', '.join(_LOG_LEVELS)}")
    return level


def _key(text: str) -> str:
    if not re.fullmatch(r"[!-~]+", text):
        raise ValueError("holds a space or a character that no key has; paste it again")
    return text


def _contact(text: str) -> str:
    contact = re.sub(r"(?i)^mailto:", "", text.strip("<>"))
    address_or_url = r"(?ai)[\w.%+'-]+@[\w-]+(\.[\w-]+)+|https?://[!-'*-~]+"
    if len(contact) > 200 or not re.fullmatch(address_or_url, contact):
        raise ValueError("give one e-mail address or URL, in ASCII, such as me@example.org")
    return contact


def _user_agent(text: str) -> str:
    if not re.fullmatch(r"[ -~]+", text):
        raise ValueError("must be one line of printable ASCII")
    return text


def _not_a_file(path: Path) -> None:
    # A folder that can't be written is no fault of the setting: calls go on, with a warning.
    if os.path.isfile(path):
        raise ValueError(f"{path} is a file; give a folder")


def _holds_certificates(path: Path) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    except ssl.SSLError:
        raise ValueError(f"{path} holds no certificate in PEM form") from None
