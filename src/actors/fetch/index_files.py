"""A site's index file, from the cache or the network. It is kept as it came, and not read here."""

from dataclasses import replace

from odysseus_web_mcp.actors.mailbox import StoreMailbox
from odysseus_web_mcp.messages.documents import Document, Kind, Quality, Text
from odysseus_web_mcp.messages.evidence import Evidence, Validators, cache_key
from odysseus_web_mcp.messages.failures import PASSING_STATUSES, Code, Failure
from odysseus_web_mcp.messages.limits import MAX_INDEX_BYTES, MB
from odysseus_web_mcp.messages.requests import Confirm, Fetched, FetchIndex, Keep, LookUp
from odysseus_web_mcp.messages.settings import Settings
from odysseus_web_mcp.net.body_budget import BodyBudget
from odysseus_web_mcp.net.download import Downloader
from odysseus_web_mcp.net.lifetimes import validators_of
from odysseus_web_mcp.net.urls import parse_url

_ABSENT_FOR_S = 3600  # so long a place that had no index is not asked again
_NOTE = Text('This file was fetched for view "site". To read it, fetch its URL.')
_TOO_LARGE = f"It is over the limit of {MAX_INDEX_BYTES // MB} MB."


class IndexFiles:
    def __init__(
        self, settings: Settings, downloader: Downloader, store: StoreMailbox, bodies: BodyBudget
    ) -> None:
        self._settings = settings
        self._downloader = downloader
        self._store = store
        self._bodies = bodies

    async def get(self, request: FetchIndex) -> Fetched:
        """That there is no such file is kept too, as evidence whose status is not 200."""
        ttl_s = self._settings.cache_ttl_s
        key = cache_key("index", request.url, self._settings.cache_scope)
        entry = await self._store.ask(LookUp(key)) if ttl_s and not request.fresh else None
        if entry:
            is_absent = entry.kept.evidence.http_status != 200
            lifetime_s = _ABSENT_FOR_S if is_absent else min(ttl_s, entry.validators.lifetime_s)
            if entry.age_s < lifetime_s:
                return Fetched(entry.kept, "hit")
        known = {entry.kept.evidence.final_url: entry.validators} if entry else {}
        document = Document(Kind.TEXT, Quality.GOOD, _NOTE)
        with self._bodies.claim() as claim:
            try:
                got = await self._downloader.get(
                    parse_url(request.url),
                    request.deadline,
                    known=known,
                    claim=claim,
                    max_redirects=request.max_redirects,
                    max_bytes=MAX_INDEX_BYTES,
                )
            except Failure as failure:
                if failure.code is not Code.TOO_LARGE:
                    raise
                evidence = Evidence(replace(document, warnings=(_TOO_LARGE,)), request.url)
                return Fetched(
                    await self._store.ask(Keep(evidence, b"", key, Validators())), "miss"
                )
            status, headers = got.response.status, got.response.headers
            if entry and status == 304:
                await self._store.ask(Confirm(key, validators_of(headers, entry.validators)))
                return Fetched(entry.kept, "revalidated")
            if status in PASSING_STATUSES:
                raise Failure(Code.HTTP_ERROR, f"It gave HTTP {status}.", status)
            evidence = Evidence(document, request.url, str(got.url), status, got.redirects)
            keep = Keep(evidence, b"", key, Validators())
            if status == 200:
                keep = Keep(evidence, got.response.body, key, validators_of(headers))
            return Fetched(await self._store.ask(keep), "miss")
