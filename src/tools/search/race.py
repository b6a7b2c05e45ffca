"""One query's hedged race along the provider chain.

The first provider is asked at once. The next starts when that one fails, or has been silent for
a second. The first good answer wins, and the rest are cancelled. A vertical's own sources run
beside the chain, and once anything good is in hand the stragglers get one more second.
Once a general provider has found nothing they get three, since they may still find something.
"""

import math
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import trio

from odysseus_web_mcp.actors.provider import HEDGE_AFTER_S
from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.requests import Search
from odysseus_web_mcp.messages.search import Answer, Hit, Outcome, Query, Vertical
from odysseus_web_mcp.providers.registry import PROVIDERS
from odysseus_web_mcp.text.urls import host_of, is_within
from odysseus_web_mcp.tools.replies import as_failure

_MOST_DOMAINS_TO_SUGGEST = 5
_WAIT_FOR_BETTER_S = 3.0
_NOTHING_FOUND = (Outcome.EMPTY, Outcome.IRRELEVANT)


def suits(name: str, query: Query) -> bool:
    provider = PROVIDERS[name]
    if not (domain := provider.narrow):
        return provider.specialty in (None, query.vertical)
    wanted = query.include_domains or re.findall(r"(?<!\S)site:([\w.-]+)", query.text.lower())
    in_scope = not wanted or any(is_within(d, (domain,)) or is_within(domain, (d,)) for d in wanted)
    ruled_out = query.vertical is Vertical.NEWS or is_within(domain, query.exclude_domains)
    return in_scope and not ruled_out and not query.freshness


def _is_general(name: str) -> bool:
    return not (PROVIDERS[name].specialty or PROVIDERS[name].narrow)


def _is_thin(answer: Answer, query: Query) -> bool:
    """An encyclopedia fills a page for almost any words, so only articles named for them count."""
    words = query.text.casefold().split()
    named = sum(all(word in hit.title.casefold() for word in words) for hit in answer.hits)
    return named < query.count or query.vertical is not Vertical.GENERAL


class Race:
    def __init__(self, system: System, query: Query, deadline: float) -> None:
        self.query = query
        self.answers: dict[str, Answer] = {}
        self._system = system
        self._deadline = deadline
        self._entrants = [name for name in system.providers if suits(name, query)]
        self._running: dict[str, trio.CancelScope] = {}
        self._first_good_at = self._first_nothing_at = math.inf
        self.cut_short = False  # somebody whose answer was wanted was not waited for
        self.found_bug = False

    def with_outcome(self, outcome: Outcome) -> list[tuple[str, Answer]]:
        """A vertical's own sources first, then in chain order, whichever answered sooner."""
        names = sorted(self._entrants, key=lambda name: PROVIDERS[name].specialty is None)
        answers = [(name, self.answers[name]) for name in names if name in self.answers]
        return [(name, answer) for name, answer in answers if answer.outcome is outcome]

    @property
    def found_there_is_nothing(self) -> bool:
        """A narrow source can't know that."""
        return any(_is_general(name) for name, _ in self.with_outcome(Outcome.EMPTY))

    async def run(self) -> None:
        with trio.move_on_at(self._deadline):
            await self._heat(self._entrants, last_resort=False)
            if not self.with_outcome(Outcome.OK) and not self.found_there_is_nothing:
                cooling = [name for name, _ in self.with_outcome(Outcome.COOLING_DOWN)]
                await self._heat(cooling, last_resort=True)
        self._stop(list(self._running), Answer(Outcome.TIMEOUT, detail="no answer in time"))

    async def _heat(self, names: list[str], *, last_resort: bool) -> None:
        chain = deque(name for name in names if PROVIDERS[name].specialty is None)
        finished, finishes = trio.open_memory_channel[tuple[str, Answer]](len(names))
        newest, newest_at = "", -math.inf

        async def ask(name: str, scope: trio.CancelScope) -> None:
            with scope:
                finished.send_nowait((name, await self._ask(name, last_resort)))

        def start(name: str) -> None:
            self._running[name] = trio.CancelScope()
            nursery.start_soon(ask, name, self._running[name])

        async with trio.open_nursery() as nursery:
            for name in names:
                if name not in chain:
                    start(name)
            while chain or self._running:
                now = trio.current_time()
                if chain and (newest not in self._running or now >= newest_at + HEDGE_AFTER_S):
                    newest, newest_at = chain.popleft(), now
                    start(newest)
                wake_at = newest_at + HEDGE_AFTER_S if chain else self._give_up_at(newest_at)
                with trio.move_on_at(wake_at) as silence:
                    name, answer = await finishes.receive()
                if not silence.cancelled_caught:
                    if self._take(name, answer):
                        chain.clear()
                elif not chain:
                    self.cut_short = True
                    self._stop(list(self._running), Answer(Outcome.CANCELLED))

    def _give_up_at(self, newest_at: float) -> float:
        good = self.with_outcome(Outcome.OK)
        if not good:
            return max(newest_at, self._first_nothing_at) + _WAIT_FOR_BETTER_S
        grace_s = HEDGE_AFTER_S
        if not any(PROVIDERS[name].specialty for name, _ in good):
            grace_s = max(PROVIDERS[name].usual_s for name in self._running)
        return max(newest_at, self._first_good_at) + grace_s

    def _take(self, name: str, answer: Answer) -> bool:
        """True if this answer ends the chain."""
        self._running.pop(name, None)
        self.answers[name] = answer
        if answer.outcome in _NOTHING_FOUND and _is_general(name):
            self._first_nothing_at = min(self._first_nothing_at, trio.current_time())
        if answer.outcome is not Outcome.OK:
            return False
        self._first_good_at = min(self._first_good_at, trio.current_time())
        provider = PROVIDERS[name]
        if provider.specialty or (provider.narrow and _is_thin(answer, self.query)):
            return False
        rivals = [rival for rival in self._running if PROVIDERS[rival].specialty is None]
        self._stop(rivals, Answer(Outcome.CANCELLED))
        return True

    def _stop(self, names: list[str], answer: Answer) -> None:
        for name in names:
            self._running.pop(name).cancel()
            self.answers[name] = answer

    async def _ask(self, name: str, last_resort: bool) -> Answer:
        try:
            request = Search(self._as_sent(), self._deadline, last_resort)
            answer = await self._system.providers[name].ask(request)
            if answer.outcome is not Outcome.OK:
                return answer
            hits = tuple(filter(self._is_wanted, answer.hits))
            if not hits:
                return replace(answer, outcome=Outcome.EMPTY, hits=())
            relevant = _is_relevant(self.query.text, answer.hits)
            return replace(
                answer, outcome=Outcome.OK if relevant else Outcome.IRRELEVANT, hits=hits
            )
        except Exception as error:
            self.found_bug = True
            return Answer(Outcome.ERROR, detail=as_failure(error).message)

    def _as_sent(self) -> Query:
        """A short allow-list goes to the provider too, or it would cut nearly every result."""
        allowed = self._system.settings.policy.allow_domains
        if self.query.include_domains or len(allowed) > _MOST_DOMAINS_TO_SUGGEST:
            return self.query
        return replace(self.query, include_domains=allowed)

    def _is_wanted(self, hit: Hit) -> bool:
        host, query = host_of(hit.url), self.query
        return (
            bool(host)
            and (not query.include_domains or is_within(host, query.include_domains))
            and not is_within(host, query.exclude_domains)
            and self._system.guard.domain_refusal(host) is None
        )


def _is_relevant(query: str, hits: Sequence[Hit]) -> bool:
    # Imported here, since its patterns are slow to compile and every start would pay.
    from odysseus_web_mcp.ranking.relevance import is_relevant

    return is_relevant(query, hits)
