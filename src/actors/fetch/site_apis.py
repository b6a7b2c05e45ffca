"""Sends the site readers' requests: to the right base URL, with its token, within its limits."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import cast
from urllib.parse import urlencode

import trio

from odysseus_web_mcp.actors.fetch.api_replies import ApiAnswer, RecentAnswers, answer_of
from odysseus_web_mcp.actors.mailbox import RunBlocking
from odysseus_web_mcp.actors.pacing import TokenBucket
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.messages.http_dates import retry_after_s
from odysseus_web_mcp.messages.search import Outcome, ProviderConfig
from odysseus_web_mcp.messages.settings import Settings
from odysseus_web_mcp.messages.sites import Pause
from odysseus_web_mcp.net.body_budget import Claim
from odysseus_web_mcp.net.client import Client, HttpResponse
from odysseus_web_mcp.net.download import Downloader, Service
from odysseus_web_mcp.net.urls import parse_url
from odysseus_web_mcp.sites.replies import Unavailable
from odysseus_web_mcp.sites.spec import Address, Api
from odysseus_web_mcp.store.cool_downs import CoolDown, CoolDownFile
from odysseus_web_mcp.text.dates import parse_date

_REFUSALS = (403, 429)
_USUAL_PAUSE_S = 60  # after a rate limit that states no wait
_LONGEST_PAUSE_S = 24 * 3600
_UNIX_TIME = 1e9  # a larger x-ratelimit-reset is a moment (GitHub), a smaller a wait


class SiteApis:
    """Remembers which APIs asked to be left alone, and until when.

    A pause for a whole API is shared with the other servers that use the data directory.
    """

    def __init__(
        self,
        settings: Settings,
        downloader: Downloader,
        client_for: Callable[[str], Client],
        now: Callable[[], float],
        run_blocking: RunBlocking,
    ) -> None:
        """`client_for` gives the client for a base URL that the operator set."""
        self._settings = settings
        self._run_blocking = run_blocking
        self._downloader = downloader
        self._client_for = client_for
        self._now = now
        self._paused_until: dict[tuple[str, str], float] = {}  # by origin and method, or ""
        self._buckets: dict[str, TokenBucket] = {}  # by origin
        self.recent = RecentAnswers()

    async def get(
        self, api: Api, page: Address, request: str, until: float, claim: Claim
    ) -> ApiAnswer:
        """The reply, of any status. Raises Unavailable if there is none."""
        origin = api.origin or page.origin
        base = self._settings.sites.base_urls.get(api.name, "") if api.has_setting else ""
        token = self._settings.sites.secret_of(api.name)
        headers, query = {"Accept": api.accept}, ""
        if token and api.key_parameter:
            query = urlencode({api.key_parameter: token})
        elif token:
            headers["Authorization"] = f"Bearer {token}"
        client = self._client_for(base) if base else None
        service = Service(parse_url(base or origin).origin, headers, client, query, bool(token))
        path = request.removeprefix(origin)  # a Link header names the real service
        try:
            url = parse_url((base or origin) + path if path.startswith("/") else request)
        except ValueError as error:
            raise Unavailable(f"the URL to ask {error}") from None
        with trio.move_on_at(until):
            await self._wait_for_turn(api, origin, request, until)
            earlier = self.recent.get(page.url, request)
            known = earlier.known if earlier else None
            try:
                got = await self._downloader.get(
                    url, until, known=known, claim=claim, service=service
                )
            except Failure as failure:
                cause = failure.message.partition(". ")[0].rstrip(".")
                raise Unavailable(f"{failure.code}, {cause}") from None
            response = got.response
            if got.url.origin == service.origin:
                seconds = self._stated_wait(response)
                if seconds:
                    await self.pause(api, page, request, Pause(seconds))
                    if response.status in _REFUSALS:
                        raise self._spent(api, seconds)
                if token and _refuses_secret(api, response):
                    raise Unavailable(f"it refused {api.token_setting}, so renew or unset that")
            if token and response.status != 200:  # an error may quote the request
                body = response.body.replace(token.encode(), b"[key]")
                got = replace(got, response=replace(response, body=body))
            answer = answer_of(got, earlier)
            self.recent.keep(page.url, request, answer)
            return answer
        raise Unavailable("it did not answer in time")

    async def pause(self, api: Api, page: Address, request: str, pause: Pause) -> None:
        now, seconds = trio.current_time(), min(pause.seconds, _LONGEST_PAUSE_S)
        key = api.origin or page.origin, "" if pause.whole_api else _method(request)
        self._paused_until = {key: end for key, end in self._paused_until.items() if end > now}
        self._paused_until[key] = max(now + seconds, self._paused_until.get(key, now))
        if api.origin and pause.whole_api:
            shared = CoolDown(self._now(), seconds, Outcome.RATE_LIMITED, 0, 0)
            await self._run_blocking(partial(self._file(api).write, shared, None))

    def _file(self, api: Api) -> CoolDownFile:
        sites = self._settings.sites
        base, token = sites.base_urls.get(api.name, ""), sites.secret_of(api.name)
        return CoolDownFile(self._settings, ProviderConfig(f"site-{api.name}", base, token))

    async def _shared_pause_s(self, api: Api) -> float:
        if not api.origin:
            return 0  # a file for each forum would pile up
        shared = cast(CoolDown | None, await self._run_blocking(self._file(api).read))
        now = self._now()
        return shared.seconds_left(now) if shared and shared.is_current(now) else 0

    async def _wait_for_turn(self, api: Api, origin: str, request: str, until: float) -> None:
        shared_s = await self._shared_pause_s(api)
        now = trio.current_time()
        ends = (self._paused_until.get((origin, key), now) for key in ("", _method(request)))
        resume = max(now + shared_s, *ends)
        if resume > max(now, until - 1):
            raise self._spent(api, resume - now)
        self._buckets = {key: each for key, each in self._buckets.items() if each.full_at > now}
        bucket = self._buckets.setdefault(origin, TokenBucket(api.interval_s, api.burst))
        start = max(resume, bucket.next_turn(now))
        if start > until:
            raise Unavailable("too many calls are waiting for it")
        bucket.take(now)
        await trio.sleep_until(start)

    def _stated_wait(self, response: HttpResponse) -> float:
        headers, now = response.headers, self._now()
        wait = retry_after_s(headers.get("retry-after", ""), now)
        if response.status in _REFUSALS and wait is not None:
            return wait
        reset = re.fullmatch(r"[0-9]{1,12}(\.[0-9]*)?", headers.get("x-ratelimit-reset", ""))
        is_last = re.fullmatch(r"0(\.0*)?", headers.get("x-ratelimit-remaining", ""))
        if reset and (is_last or response.status == 429):
            stated = float(reset[0])
            return max(0.0, stated - now if stated > _UNIX_TIME else stated)
        if response.status == 403 and b"rate limit" in response.body[:500].lower():
            return _USUAL_PAUSE_S  # GitHub's secondary limit
        if response.status != 429:
            return 0
        moment = parse_date(headers.get("x-ratelimit-reset", "")[:80])  # Mastodon's
        if isinstance(moment, datetime) and moment.tzinfo and moment.timestamp() > now:
            return moment.timestamp() - now
        left = re.search(r";\s*t=([0-9]{1,9})", headers.get("ratelimit", ""))  # Hugging Face's
        return int(left[1]) if left else _USUAL_PAUSE_S

    def _spent(self, api: Api, seconds: float) -> Unavailable:
        wait = f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} minutes"
        reason = f"its allowance is spent for {wait}"
        if api.token_setting and not self._settings.sites.secret_of(api.name):
            reason += f" (the user can raise it with {api.token_setting})"
        return Unavailable(reason)


def _refuses_secret(api: Api, response: HttpResponse) -> bool:
    if api.key_parameter and response.status == 400:  # the status of all Stack Exchange's errors
        return f"`{api.key_parameter}`".encode() in response.body
    return response.status == 401


def _method(request: str) -> str:
    """The path without its ids."""
    return re.sub(r"[\d;]+", "", request.partition("?")[0])
