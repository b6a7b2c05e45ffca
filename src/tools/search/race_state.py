"""The rules of one query's race along the provider chain. No I/O: the time is passed in.

There are two groups of providers. The *chain* is asked in order, and a vertical's own *sources*
are all asked at once, beside it. If the user's own provider heads the chain, they wait for it too.

1. The next in the chain starts when the latest has answered badly, or been silent for a second.
   A keyless service gets longer, so that a second small allowance is not spent on the same query.
   The user's own gets 4 s, however near the deadline is.
2. A good answer from the chain ends it, and cancels the others in it. A narrow provider's answer
   ends it only if it is about the query itself; otherwise the chain goes on, to add to it.
3. With nobody left to start, those still running get a limited time: see `_give_up_at`.
4. If that leaves no good answer, and no general provider has said that there is none, the
   providers that were cooling down are asked once more, as a last resort.
5. Scarce providers are left out once two others have found nothing. From `hurry_at` they go to
   the back of the chain and none gets longer than a second, so that the rest are still reached.

The driver calls `advance`, asks the providers that it returns, and waits for an answer or for
`wake_at`. It passes answers to `record`, and cancels whoever has left `running`.
"""

import math
from collections import deque
from collections.abc import Mapping, Sequence

from odysseus_web_mcp.actors.provider.actor import HEDGE_AFTER_S, OWN_PATIENCE_S
from odysseus_web_mcp.messages.search import Answer, Outcome, Query, Vertical
from odysseus_web_mcp.providers.registry import PROVIDERS
from odysseus_web_mcp.providers.spec import Keyless

DOMAINS = "the domain lists"  # in `Answer.unapplied`, if they left none of its results
_WAIT_FOR_BETTER_S = 3.0


class RaceState:
    """Who has been asked about one query, what they said, and who is next."""

    def __init__(
        self,
        query: Query,
        names: Sequence[str],
        keyless: Mapping[str, Keyless] | None = None,
        hurry_at: float = math.inf,
    ) -> None:
        self.query = query
        self.answers: dict[str, Answer] = {}
        self.running: list[str] = []
        self.last_resort = False
        self.cut_short = False  # we stopped waiting for an answer that was still wanted
        self._keyless = keyless or {}
        self._hurry_at = hurry_at
        self._overdue_at: dict[str, float] = {}  # when each has been silent for too long
        self._names = sorted(names, key=_is_in_chain)  # a vertical's own sources first
        self._waiting = deque(self._names)
        first = next(filter(_is_in_chain, names), None)
        if first and PROVIDERS[first].is_own:
            self._waiting.remove(first)
            self._waiting.appendleft(first)
        self._latest, self._latest_at = "", -math.inf  # the chain's most recent start
        self._first_good_at = self._first_nothing_at = math.inf

    def with_outcome(self, outcome: Outcome) -> list[tuple[str, Answer]]:
        """A vertical's own sources first, then in chain order, whichever answered sooner."""
        answers = [(name, self.answers[name]) for name in self._names if name in self.answers]
        return [(name, answer) for name, answer in answers if answer.outcome is outcome]

    @property
    def found_there_is_nothing(self) -> bool:
        """Only a provider that searches the whole web can say so."""
        return any(_is_general(name) for name, _ in self.with_outcome(Outcome.EMPTY))

    @property
    def wake_at(self) -> float:
        """When to call `advance`, if no answer comes first."""
        return (
            self._overdue_at.get(self._latest, -math.inf) if self._waiting else self._give_up_at()
        )

    def advance(self, now: float) -> list[str]:
        """The providers to ask now. If `running` is empty afterwards, the race is over."""
        if self.running and not self._waiting and now >= self._give_up_at():
            self.cut_short = True
            self._stop(self.running, Answer(Outcome.CANCELLED))
        if not self.running and not self._waiting and self._needs_last_resort():
            self.last_resort, self._latest, self._latest_at = True, "", -math.inf
            self._waiting.extend(name for name, _ in self.with_outcome(Outcome.COOLING_DOWN))
        if sum(map(self._found_nothing, self.answers)) >= 2:
            self._waiting = deque(name for name in self._waiting if not self._is_scarce(name))
        elif now >= self._hurry_at:
            self._waiting = deque(sorted(self._waiting, key=self._is_scarce))
        started = []
        while self._waiting and (self._latest not in self.running or now >= self.wake_at):
            name = self._waiting.popleft()
            started.append(name)
            self.running.append(name)
            if _is_in_chain(name):
                self._latest, self._latest_at = name, now
                self._overdue_at[name] = self._silent_too_long_at(name, now)
        return started

    def record(self, name: str, answer: Answer, now: float) -> None:
        if name in self.running:  # not so if it answered just as it was cancelled
            self.running.remove(name)
        self.answers[name] = answer
        if answer.outcome in (Outcome.EMPTY, Outcome.IRRELEVANT) and _is_general(name):
            self._first_nothing_at = min(self._first_nothing_at, now)
        if answer.outcome is Outcome.OK:
            self._first_good_at = min(self._first_good_at, now)
            if _is_general(name) or (PROVIDERS[name].narrow and self._is_about_query(answer)):
                self._waiting.clear()
                self._stop(list(filter(_is_in_chain, self.running)), Answer(Outcome.CANCELLED))

    def time_out(self) -> None:
        self._stop(self.running, Answer(Outcome.TIMEOUT, detail="no answer in time"))

    def _silent_too_long_at(self, name: str, asked_at: float) -> float:
        if PROVIDERS[name].is_own:
            return asked_at + OWN_PATIENCE_S
        patience_s = self._keyless[name].patience_s if name in self._keyless else 0
        return max(asked_at + HEDGE_AFTER_S, min(asked_at + patience_s, self._hurry_at))

    def _give_up_at(self) -> float:
        """Never while nobody has answered; 3 s after "nothing"; about 1 s after a good answer."""
        good = self.with_outcome(Outcome.OK)
        overdue_at = max(self._overdue_at.get(name, -math.inf) for name in self.running)
        if not good:
            return max(
                overdue_at, max(self._latest_at, self._first_nothing_at) + _WAIT_FOR_BETTER_S
            )
        grace_s = HEDGE_AFTER_S
        if all(_is_in_chain(name) for name, _ in good):  # the vertical is still unserved
            grace_s = max(PROVIDERS[name].usual_s for name in self.running)
        return max(overdue_at, max(self._latest_at, self._first_good_at) + grace_s)

    def _found_nothing(self, name: str) -> bool:
        """Not if the domain lists removed its results, or it is known to send unrelated ones."""
        answer = self.answers[name]
        if answer.outcome is Outcome.IRRELEVANT:
            return self._is_scarce(name)
        is_empty = answer.outcome is Outcome.EMPTY and DOMAINS not in answer.unapplied
        return is_empty and _is_general(name)

    def _is_scarce(self, name: str) -> bool:
        return name in self._keyless and self._keyless[name].scarce

    def _needs_last_resort(self) -> bool:
        return not (
            self.last_resort or self.with_outcome(Outcome.OK) or self.found_there_is_nothing
        )

    def _is_about_query(self, answer: Answer) -> bool:
        """An encyclopedia has results for almost any words, so only titles that hold them count."""
        words = self.query.text.casefold().split()
        named = sum(all(word in hit.title.casefold() for word in words) for hit in answer.hits)
        return named >= self.query.count and self.query.vertical is Vertical.GENERAL

    def _stop(self, names: list[str], answer: Answer) -> None:
        self.answers |= dict.fromkeys(names, answer)
        self.running = [name for name in self.running if name not in names]


def _is_in_chain(name: str) -> bool:
    return PROVIDERS[name].specialty is None


def _is_general(name: str) -> bool:
    return _is_in_chain(name) and not PROVIDERS[name].narrow
