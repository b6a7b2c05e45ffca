"""The ProviderActor: one search backend, with its pace and its health."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext
from dataclasses import asdict, replace

import trio

from odysseus_web_mcp.actors.mailbox import ExtractMailbox, Mailbox
from odysseus_web_mcp.actors.pacing import TokenBucket
from odysseus_web_mcp.actors.provider.health import PAST_FAULTS, Health
from odysseus_web_mcp.actors.provider.shared_health import SharedHealth
from odysseus_web_mcp.events import log
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.messages.requests import ReadProviderReply, Search
from odysseus_web_mcp.messages.search import (
    Answer,
    Outcome,
    ProviderConfig,
    ProviderReply,
    ProviderRequest,
)
from odysseus_web_mcp.net.client import Client, HttpRequest, HttpResponse
from odysseus_web_mcp.net.redirects import follow
from odysseus_web_mcp.net.urls import Url, parse_url
from odysseus_web_mcp.providers.registry import read_reply
from odysseus_web_mcp.providers.spec import Call, Provider

HEDGE_AFTER_S = 1.0
OWN_PATIENCE_S = 4.0  # SearXNG waits 3 s for its slowest engine
_OUTRUN_SHARE = 0.9  # of its patience: the request leaves a moment after the race's timer starts
_DEADLINE_SLACK_S = 0.05
_MAX_BYTES = 4 * MB
_MAX_REDIRECTS = 3


class ProviderActor:
    """Sends one provider its searches, unless it is cooling down or over its rate."""

    def __init__(
        self,
        provider: Provider,
        config: ProviderConfig,
        client: Client,
        extract: ExtractMailbox,
        shared: SharedHealth | None = None,
    ) -> None:
        self.mailbox = Mailbox[Search]()
        self._provider = provider
        self._config = config
        self._client = client
        self._extract = extract
        self._shared = shared
        keyless, pace = provider.keyless_with(config), provider.pace_with(config)
        self._patience_s = keyless.patience_s if keyless else HEDGE_AFTER_S
        if provider.is_own:
            self._patience_s = OWN_PATIENCE_S
        self._health = Health(backs_off=keyless is not None)
        self._bucket = TokenBucket(pace.interval_s, pace.burst, pace.per_minute)
        self._per_second = 0  # as the provider last stated it
        self._max_in_flight = pace.in_flight or math.inf
        self._in_flight = 0
        self._is_probing = False
        self._one_finished = trio.Event()
        self._last_sent = -math.inf
        self._last_fault = ""
        self._variant = ""

    async def run(self) -> None:
        try:
            async with trio.open_nursery() as nursery:
                if self._shared:
                    nursery.start_soon(self._shared.run, self._health)
                await self.mailbox.serve(self._handle, 3_000)
        finally:
            if self._shared:  # a command that makes one search ends right after it
                await self._shared.save()

    async def _handle(self, request: Search) -> Answer:
        if self._shared:
            await self._shared.refresh()
        while True:
            refusal = self._refusal(request)
            if refusal:
                return refusal
            now = trio.current_time()
            turn = self._bucket.next_turn(now)
            if turn > now:
                with trio.move_on_at(turn):
                    await self._one_finished.wait()  # its reply may raise the pace
            elif self._in_flight >= self._max_in_flight or self._awaits_probe():
                await self._one_finished.wait()
            else:
                with self._counted_in_flight():
                    async with self._turn_among_servers():
                        self._last_sent = trio.current_time()
                        self._bucket.take(self._last_sent)
                        return await self._ask_and_record(request)

    def _turn_among_servers(self) -> AbstractAsyncContextManager[None]:
        """A limit of one request in flight is per address, so it binds all of a user's servers."""
        if self._shared and self._max_in_flight == 1:
            return self._shared.only_request()
        return nullcontext()

    def _awaits_probe(self) -> bool:
        # The user's own takes every search, or those beside its probe would go to others.
        return self._health.on_probation and self._is_probing and not self._provider.is_own

    @contextmanager
    def _counted_in_flight(self) -> Iterator[None]:
        is_probe = self._health.on_probation
        self._in_flight += 1
        self._is_probing |= is_probe
        try:
            yield
        finally:
            self._in_flight -= 1
            self._is_probing &= not is_probe
            self._one_finished.set()
            self._one_finished = trio.Event()

    def _refusal(self, request: Search) -> Answer | None:
        now, health = trio.current_time(), self._health
        if health.is_cooling(now, last_resort=request.last_resort):
            seconds = math.ceil(health.cool_until - now)
            fault = PAST_FAULTS.get(health.cause) if health.is_adopted else self._last_fault
            return Answer(Outcome.COOLING_DOWN, detail=f"for {seconds} s after: {fault}")
        if self._awaits_probe() and not request.last_resort:
            return Answer(Outcome.COOLING_DOWN, detail="until its probe has been answered")
        # Wait long for the rate limit only when there is nobody else to ask.
        latest = request.deadline - HEDGE_AFTER_S if request.last_resort else now + HEDGE_AFTER_S
        turn = self._bucket.next_turn(now)
        if turn > max(now, latest):
            detail = f"its request limit allows the next search in {math.ceil(turn - now)} s"
            return Answer(Outcome.COOLING_DOWN, detail=detail)
        return None

    async def _ask_and_record(self, request: Search) -> Answer:
        sent = trio.current_time()
        try:
            answer = await self._ask(request)
        except Failure as failure:
            is_ours = failure.code is Code.BUSY  # such as a killed worker: no cause to cool down
            answer = Answer(Outcome.ERROR, detail=failure.message, query_fault=is_ours)
        except trio.Cancelled:
            now = trio.current_time()
            timed_out = now >= request.deadline - _DEADLINE_SLACK_S
            had_its_time = now - sent >= _OUTRUN_SHARE * self._patience_s
            # To bench the user's own for being slow would send every query to others.
            if had_its_time and (timed_out or not self._provider.is_own):
                outcome = Outcome.TIMEOUT if timed_out else Outcome.CANCELLED
                self._record(Answer(outcome, detail="it did not answer in time"), sent)
            raise
        self._record(answer, sent)
        return answer

    def _record(self, answer: Answer, sent: float) -> None:
        now = trio.current_time()
        outcome = Outcome.OK if answer.query_fault else answer.outcome
        before = self._health.state
        self._health.record(outcome, sent, now, answer.wait_s)
        if self._shared and self._health.state != before:
            self._shared.publish(self._health)
        if answer.per_second and answer.per_second != self._per_second:
            self._per_second = answer.per_second
            self._bucket = TokenBucket(1 / answer.per_second, 1)
            self._bucket.take(self._last_sent)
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
        call = Call(request.query, self._config, now, variant)
        built = self._provider.build(call)
        reply = await self._send(built)
        if reply.status in self._provider.refusal_statuses:
            return read_reply(call, replace(reply, body=b""))
        answer = await self._extract.ask(
            ReadProviderReply(request.deadline, request.query, self._config, now, variant, reply)
        )
        received = reply.body
        if self._provider.keyless_with(self._config):
            # `view: raw` shows the evidence, and these services put sales text beside results.
            received = json.dumps(list(map(asdict, answer.hits)), ensure_ascii=False).encode(
                errors="replace"
            )
        return replace(answer, unapplied=built.unapplied + answer.unapplied, received=received)

    async def _send(self, built: ProviderRequest) -> ProviderReply:
        async def send(url: Url) -> HttpResponse:
            return await self._client.send(
                HttpRequest(url, built.headers, lambda *_: _MAX_BYTES, built.method, built.body)
            )

        most = _MAX_REDIRECTS if built.method == "GET" else 0
        got = await follow(parse_url(built.url), send, most, may_follow=_is_same_search)
        return ProviderReply(got.response.status, got.response.headers, got.response.body)


def _is_same_search(url: Url, target: Url) -> bool:
    """A redirect that drops the query leads to a home page or a login, and is the answer."""
    return "?" in target.target and _keeps_origin(url, target)


def _keeps_origin(url: Url, target: Url) -> bool:
    """The headers may hold a key, which is for this origin alone, or for its https."""
    return target.origin == url.origin or (url.host, url.port, target.port) == (
        target.host,
        80,
        443,
    )
