"""Wires the actors together, and runs them under one nursery."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

import trio

from odysseus_web_mcp.actors.evidence import EvidenceStoreActor
from odysseus_web_mcp.actors.extract import ExtractActor
from odysseus_web_mcp.actors.fetch.actor import FetchActor
from odysseus_web_mcp.actors.mailbox import ExtractMailbox, Mailbox, RunBlocking, StoreMailbox
from odysseus_web_mcp.actors.provider.actor import ProviderActor
from odysseus_web_mcp.actors.provider.shared_health import SharedHealth
from odysseus_web_mcp.extract.kinds import body_limit
from odysseus_web_mcp.messages.excerpts import Shown
from odysseus_web_mcp.messages.requests import Fetch, Render, Search
from odysseus_web_mcp.messages.search import ProviderConfig
from odysseus_web_mcp.messages.settings import Settings
from odysseus_web_mcp.net.addresses import as_address, special_use
from odysseus_web_mcp.net.client import Client
from odysseus_web_mcp.net.dialer import Dialer
from odysseus_web_mcp.net.download import Downloader
from odysseus_web_mcp.net.guard import Guard, is_local_name
from odysseus_web_mcp.net.intermediates import ChainCompletingClient
from odysseus_web_mcp.net.network import Network, SystemNetwork
from odysseus_web_mcp.net.pool import Pool
from odysseus_web_mcp.net.tls import Tls
from odysseus_web_mcp.providers.registry import PROVIDERS
from odysseus_web_mcp.store.cool_downs import CoolDownFile
from odysseus_web_mcp.store.evidence_store import EvidenceStore
from odysseus_web_mcp.text.recent import Recent
from odysseus_web_mcp.text.urls import host_of
from odysseus_web_mcp.workers.child import Child, start_child

if TYPE_CHECKING:
    from odysseus_web_mcp.actors.fetch.site_readers import SiteReaders


@dataclass(frozen=True, slots=True)
class World:
    """The network, processes, threads and wall clock. Tests replace them with fakes."""

    network: Network = field(default_factory=SystemNetwork)
    start_child: Callable[[str], Awaitable[Child]] = start_child
    run_blocking: RunBlocking = trio.to_thread.run_sync
    now: Callable[[], float] = time.time
    has_spare_workers: bool = True  # a single command has no next call to keep one ready for


@dataclass(frozen=True, slots=True)
class System:
    """The running actors, as their mailboxes, with the settings that they share."""

    settings: Settings
    nursery: trio.Nursery
    guard: Guard
    tls: Tls
    providers: Mapping[str, Mailbox[Search]]  # those that have their key or URL
    fetch: Mailbox[Fetch]
    extract: ExtractMailbox
    store: StoreMailbox
    render: Mailbox[Render] | None
    linked_views: Recent[str, Shown] = field(default_factory=lambda: Recent(3))  # by evidence id


def missing_setting(config: ProviderConfig) -> str | None:
    """The setting without which this provider is skipped."""
    provider = PROVIDERS[config.name]
    if provider.needs_key and not config.key:
        return provider.key_settings[0]
    if provider.needs_url and not config.base_url:
        return f"WEB_MCP_{config.name.upper()}_URL"
    return None


@asynccontextmanager
async def open_system(settings: Settings, world: World | None = None) -> AsyncIterator[System]:
    world = world or World()
    guard, tls = Guard(settings.policy), Tls(settings.ca_bundle)
    # Separate pools, so that a fetch can never be lent a connection that skipped the guard.
    page_pool = Pool(Dialer(world.network, tls, guard, settings.proxy), legacy_tls=True)
    token_pool = Pool(page_pool.dialer)
    provider_tls = Tls(settings.ca_bundle, old_ciphers=False)  # DuckDuckGo challenges other lists
    provider_pool = Pool(Dialer(world.network, provider_tls, None, settings.proxy))
    local_pool = Pool(Dialer(world.network, tls, None))

    extract = ExtractActor(world.start_child, world.has_spare_workers)
    store = EvidenceStoreActor(
        EvidenceStore(settings.data_dir, settings.store_max_mb, world.now), world.run_blocking
    )
    render = None
    if settings.render_enabled:
        # Imported here, since most servers never need it and every start would pay.
        from odysseus_web_mcp.actors.render import RenderActor

        render = RenderActor(settings, page_pool.dialer, world.start_child)
    page_client = ChainCompletingClient(page_pool, settings.user_agent)
    token_client = ChainCompletingClient(token_pool, settings.user_agent)
    downloader = Downloader(page_client, guard, settings, body_limit, token_client)
    render_mailbox = render.mailbox if render else None

    @cache
    def site_readers() -> "SiteReaders":
        # Imported at the first fetch, so that the handshake doesn't wait for them.
        from odysseus_web_mcp.actors.fetch.site_apis import SiteApis
        from odysseus_web_mcp.actors.fetch.site_readers import SiteReaders

        def client_for(base_url: str) -> Client:
            return Client(local_pool if _is_private(base_url) else provider_pool)

        apis = SiteApis(settings, downloader, client_for, world.now, world.run_blocking)
        return SiteReaders(apis, guard, extract.mailbox)

    sites = site_readers if settings.sites.enabled else None
    fetch = FetchActor(settings, downloader, extract.mailbox, store.mailbox, render_mailbox, sites)
    providers = {
        config.name: ProviderActor(
            PROVIDERS[config.name],
            config,
            Client(local_pool if _is_self_hosted(config) else provider_pool),
            extract.mailbox,
            SharedHealth(CoolDownFile(settings, config), world.run_blocking, world.now),
        )
        for config in settings.providers
        if not missing_setting(config)
    }

    async with trio.open_nursery() as nursery:
        pools = (page_pool, token_pool, provider_pool, local_pool)
        for part in (extract, store, fetch, *pools, *providers.values(), render):
            if part:
                nursery.start_soon(part.run)
        yield System(
            settings=settings,
            nursery=nursery,
            guard=guard,
            tls=tls,
            providers={name: actor.mailbox for name, actor in providers.items()},
            fetch=fetch.mailbox,
            extract=extract.mailbox,
            store=store.mailbox,
            render=render_mailbox,
        )
        nursery.cancel_scope.cancel()


def _is_self_hosted(config: ProviderConfig) -> bool:
    return PROVIDERS[config.name].needs_url and _is_private(config.base_url)


def _is_private(base_url: str) -> bool:
    """On the operator's own network, which an outbound proxy could not reach."""
    host = host_of(base_url)
    address = as_address(host)
    return special_use(address) is not None if address else is_local_name(host)
