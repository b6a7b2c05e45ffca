"""One provider's health. No I/O and no clock: the time is passed in.

A provider is well, cooling down, or on probation. Each failure is a "strike". Once there are
enough in a row it cools down, twice as long each time. Then it is on probation, where one request
at a time probes it: an answer makes it well, and a strike cools it down again.

Being outrun by the next provider is the mildest strike. It may only be slow, so it is still
asked when nobody else has answered.
"""

import math
from dataclasses import dataclass

from odysseus_web_mcp.messages.search import Outcome

_HOUR = 3600.0
_LONGEST_ASKED_WAIT_S = 24 * _HOUR


@dataclass(frozen=True, slots=True)
class _Penalty:
    """After how many failures in a row a provider cools down, and for how long."""

    after_strikes: int
    first_s: float
    longest_s: float


_PENALTIES = {
    Outcome.CANCELLED: _Penalty(2, 120, _HOUR),  # outrun
    Outcome.TIMEOUT: _Penalty(2, 30, _HOUR / 2),
    Outcome.ERROR: _Penalty(2, 15, _HOUR / 4),
    Outcome.RATE_LIMITED: _Penalty(1, 30, _HOUR),
    Outcome.BLOCKED: _Penalty(1, 60, _HOUR),
    Outcome.UNAUTHORIZED: _Penalty(1, _HOUR, 6 * _HOUR),
}


class Health:
    """One provider's run of failures, and the cool-down that follows from it."""

    def __init__(self) -> None:
        self.cool_until = -math.inf
        self.cause = Outcome.OK
        self.on_probation = False
        self._strikes = 0
        self._cool_downs = 0
        self._last_strike = -math.inf

    def is_cooling(self, now: float, *, last_resort: bool) -> bool:
        return now < self.cool_until and not (last_resort and self.cause is Outcome.CANCELLED)

    def record(self, outcome: Outcome, sent: float, now: float, asked_wait_s: float | None) -> None:
        # Requests that were already on their way at the last strike tell us nothing new.
        is_new_evidence = sent >= self._last_strike
        penalty = _PENALTIES.get(outcome)
        if penalty is None and is_new_evidence:
            self._strikes = self._cool_downs = 0
            self.cool_until, self.on_probation = -math.inf, False
        elif penalty:
            if is_new_evidence:
                self._strikes += 1
                self._last_strike = now
            due = self._strikes >= penalty.after_strikes or self.on_probation
            if due and asked_wait_s is None and (is_new_evidence or now >= self.cool_until):
                length = penalty.first_s * 2 ** min(self._cool_downs, 16)
                self._cool_downs += 1
                self._cool(now + min(length, penalty.longest_s), outcome)
        if asked_wait_s is not None:
            cause = outcome if penalty else Outcome.RATE_LIMITED
            self._cool(now + min(asked_wait_s, _LONGEST_ASKED_WAIT_S), cause)

    def _cool(self, until: float, cause: Outcome) -> None:
        if self.cause is not Outcome.CANCELLED:
            until = max(until, self.cool_until)
        self.cool_until, self.cause, self.on_probation = until, cause, True


class TokenBucket:
    """Lets `burst` requests go at once, then one each `interval_s`."""

    def __init__(self, interval_s: float, burst: int) -> None:
        self._interval_s = interval_s
        self._slack_s = interval_s * (burst - 1)
        self._full_at = -math.inf

    def next_turn(self, now: float) -> float:
        return max(now, self._full_at - self._slack_s)

    def take(self, now: float) -> None:
        self._full_at = max(self._full_at, now) + self._interval_s
