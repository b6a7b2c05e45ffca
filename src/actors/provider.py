"""The ProviderActor: one search backend, with its pace and its health."""

import math
import time
from dataclasses import replace

import trio

from odysseus_web_mcp.actors.health import Health, TokenBucket
from odysseus_web_mcp.actors.mailbox import ExtractMailbox, Mailbox
from odysseus_web_mcp.events import log
from odysseus_web_mcp.messages.evidence import REDIRECT_STATUSES
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.messages.requests import ReadProviderReply, Search
from odysseus_web_mcp.messages.search import (
    Answer,
    Outcome,
    ProviderConfig,
    ProviderReply,
    ProviderRequest,
)
from odysseus_web_mcp.net.client import Client, HttpRequest
from odysseus_web_mcp.net.download import redirect_target
from odysseus_web_mcp.net.urls import parse_url
from odysseus_web_mcp.providers.spec import Call, Provider

HEDGE_AFTER_S = 1.0
_OUTRUN_AFTER_S = 0.9 * HEDGE_AFTER_S  # the request leaves a moment after the race's timer starts
_DEADLINE_SLACK_S = 0.05
_MAX_REPLY_BYTES = 4 * MB
_MAX_REDIRECTS = 3


class ProviderActor:
    """Sends one provider its searches, unless it is cooling down or over its rate."""

    def __init__(
        self, provider: Provider, config: ProviderConfig, client: Client, extract: ExtractMailbox
    ) -> None:
        self.mailbox = Mailbox[Search]()
        self._provider = provider
        self._config = config
        self._client = client
        self._extract = extract
        self._health = Health()
        self._bucket = TokenBucket(provider.pace.interval_s, provider.pace.burst)
        self._probe_done: trio.Event | None = None  # exists while a probe is on its way
        self._last_fault = ""
        self._variant = ""

    async def run(self) -> None:
        await self.mailbox.serve(self._handle, 3_000)

    async def _handle(self, request: Search) -> Answer:
        while (refusal := self._refusal(request)) is None:
            now = trio.current_time()
            if (turn := self._bucket.next_turn(now)) > now:
                await trio.sleep_until(turn)
            elif not self._health.on_probation:
                self._bucket.take(now)
                return await self._ask_and_record(request)
            elif self._probe_done:
                await self._probe_done.wait()
            else:
                self._bucket.take(now)
                self._probe_done = trio.Event()
                try:
                    return await self._ask_and_record(request)
                finally:
                    self._probe_done.set()
                    self._probe_done = None
        return refusal

    def _refusal(self, request: Search) -> Answer | None:
        now = trio.current_time()
        if self._health.is_cooling(now, last_resort=request.last_resort):
            seconds = math.ceil(self._health.cool_until - now)
            return Answer(Outcome.COOLING_DOWN, detail=f"for {seconds} s after: {self._last_fault}")
        if self._health.on_probation and self._probe_done and not request.last_resort:
            return Answer(Outcome.COOLING_DOWN, detail="until its probe has been answered")
        # Wait long for the rate limit only when there is nobody else to ask.
        latest = request.deadline - HEDGE_AFTER_S if request.last_resort else now + HEDGE_AFTER_S
        if (turn := self._bucket.next_turn(now)) > max(now, latest):
            detail = f"its request limit allows the next search in {math.ceil(turn - now)} s"
            return Answer(Outcome.COOLING_DOWN, detail=detail)
        return None

    async def _ask_and_record(self, request: Search) -> Answer:
        sent = trio.current_time()
        try:
            answer = await self._ask(request)
        except Failure as failure:
            answer = Answer(Outcome.ERROR, detail=failure.message)
        except trio.Cancelled:
            now = trio.current_time()
            if now - sent >= _OUTRUN_AFTER_S:
                timed_out = now >= request.deadline - _DEADLINE_SLACK_S
                outcome = Outcome.TIMEOUT if timed_out else Outcome.CANCELLED
                self._record(Answer(outcome, detail="it did not answer in time"), sent)
            raise
        self._record(answer, sent)
        return answer

    def _record(self, answer: Answer, sent: float) -> None:
        now = trio.current_time()
        outcome = Outcome.OK if answer.query_fault else answer.outcome
        self._health.record(outcome, sent, now, answer.wait_s)
        self._last_fault = answer.detail or "its quota was spent"
        ms = round((now - sent) * 1000)
        log.info("provider_asked", provider=self._config.name, outcome=answer.outcome, ms=ms)

    async def _ask(self, request: Search) -> Answer:
        answer = await self._ask_as(self._variant, request)
        variant = answer.ask_again_as
        if variant and variant != self._variant:
            answer = await self._ask_as(variant, request)
            if answer.outcome in (Outcome.OK, Outcome.EMPTY) and not variant.startswith("once:"):
                self._variant = variant
        return answer

    async def _ask_as(self, variant: str, request: Search) -> Answer:
        now = time.time()
        built = self._provider.build(Call(request.query, self._config, now, variant))
        reply = await self._send(built)
        answer = await self._extract.ask(
            ReadProviderReply(request.deadline, request.query, self._config, now, variant, reply)
        )
        return replace(answer, unapplied=built.unapplied, received=reply.body)

    async def _send(self, built: ProviderRequest) -> ProviderReply:
        url = parse_url(built.url)
        for _ in range(_MAX_REDIRECTS + 1):
            response = await self._client.send(
                HttpRequest(
                    url, built.headers, lambda *_: _MAX_REPLY_BYTES, built.method, built.body
                )
            )
            if response.status not in REDIRECT_STATUSES or built.method != "GET":
                break
            target = redirect_target(url, response)
            upgrade = (url.host, url.port, target.port) == (target.host, 80, 443)
            if target.origin != url.origin and not upgrade:
                break  # the headers may hold a key, which is for this origin alone
            url = target
        return ProviderReply(response.status, response.headers, response.body)
