"""Runs one query's race: asks the providers that `RaceState` names, and checks their results."""

import math
from dataclasses import replace

import trio

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.requests import Search
from odysseus_web_mcp.messages.search import Answer, Hit, Outcome, Query, Vertical
from odysseus_web_mcp.providers.common import domains
from odysseus_web_mcp.providers.common.query_text import obeying_site_operators, site_operators
from odysseus_web_mcp.providers.registry import PROVIDERS
from odysseus_web_mcp.text.urls import host_of, is_within
from odysseus_web_mcp.tools.replies import as_failure
from odysseus_web_mcp.tools.search.race_state import DOMAINS, RaceState

_MOST_DOMAINS_TO_SUGGEST = 5
_HURRY_SHARE = 0.3  # of the time for a search, kept for the providers at the end of the chain


def suits(name: str, query: Query) -> bool:
    """Whether this provider can serve the query at all."""
    provider = PROVIDERS[name]
    domain = provider.narrow
    if not domain:
        return provider.specialty in (None, query.vertical)
    wanted = domains.hosts(query.include_domains or site_operators(query.text).include_domains)
    in_scope = not wanted or any(is_within(d, (domain,)) or is_within(domain, (d,)) for d in wanted)
    ruled_out = query.vertical is Vertical.NEWS or is_within(domain, query.exclude_domains)
    return in_scope and not ruled_out and not query.freshness


class Race(RaceState):
    """A `RaceState`, driven by Trio's clock and the providers' actors."""

    def __init__(self, system: System, query: Query, deadline: float) -> None:
        names = [name for name in system.providers if suits(name, query)]
        terms = {c.name: PROVIDERS[c.name].keyless_with(c) for c in system.settings.providers}
        keyless = {name: keyless for name, keyless in terms.items() if keyless}
        time_left_s = deadline - trio.current_time()
        super().__init__(query, names, keyless, hurry_at=deadline - _HURRY_SHARE * time_left_s)
        self._system = system
        self._deadline = deadline
        self.found_bug = False

    async def run(self) -> None:
        send, receive = trio.open_memory_channel[tuple[str, Answer]](math.inf)
        scopes: dict[str, trio.CancelScope] = {}

        async def ask(name: str, scope: trio.CancelScope) -> None:
            with scope:
                send.send_nowait((name, await self._ask(name, self.last_resort)))

        with trio.move_on_at(self._deadline):
            async with trio.open_nursery() as nursery:
                while True:
                    for name in self.advance(trio.current_time()):
                        scopes[name] = trio.CancelScope()
                        nursery.start_soon(ask, name, scopes[name])
                    for name in scopes.keys() - self.running:
                        scopes.pop(name).cancel()
                    if not self.running:
                        return
                    with trio.move_on_at(self.wake_at):
                        self.record(*await receive.receive(), trio.current_time())
        self.time_out()

    async def _ask(self, name: str, last_resort: bool) -> Answer:
        try:
            request = Search(self._as_sent(), self._deadline, last_resort)
            answer = await self._system.providers[name].ask(request)
            if answer.outcome is not Outcome.OK:
                return answer
            hits = tuple(filter(self._is_wanted, answer.hits))
            if name in self._keyless:  # most of these take `site:` for an ordinary word
                hits = tuple(obeying_site_operators(self.query.text, hits))
            if not hits:
                return replace(answer, outcome=Outcome.EMPTY, hits=(), unapplied=(DOMAINS,))
            # Imported here, since its patterns are slow to compile and every start would pay.
            from odysseus_web_mcp.ranking.relevance import is_relevant

            related = is_relevant(self.query.text, answer.hits)
            return replace(answer, outcome=Outcome.OK if related else Outcome.IRRELEVANT, hits=hits)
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
        host = host_of(hit.url)
        is_allowed = bool(host) and self._system.guard.domain_refusal(host) is None
        return is_allowed and domains.allows(self.query, hit.url)
